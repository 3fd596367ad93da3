"""Random C programs, run on the GPU and on the host and compared bit for bit.

`program.generate` writes one program for a seed. Its text is both OpenCL C and C++: the files in
`prelude/` give its macros a meaning on each side. Every statement appends its result to the
work-item's trace, so the first entry that differs names the statement that went wrong.
"""
