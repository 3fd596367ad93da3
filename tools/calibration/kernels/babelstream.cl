#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define SCALAR 0.4
#define AT get_global_id(0)

kernel void copy(global double* restrict out, global const double* restrict in) { out[AT] = in[AT]; }

kernel void mul(global double* restrict out, global const double* restrict in) { out[AT] = SCALAR * in[AT]; }

kernel void add(global double* restrict out, global const double* restrict left,
                global const double* restrict right) {
    out[AT] = left[AT] + right[AT];
}

kernel void triad(global double* restrict out, global const double* restrict left,
                  global const double* restrict right) {
    out[AT] = left[AT] + SCALAR * right[AT];
}
