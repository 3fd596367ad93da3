"""Kernels and small chips for the tests of queues, copies, paging and power."""

import numpy as np

import wavelane as wl

KIB, MIB = 1 << 10, 1 << 20
SOURCE = """
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
extern "C" __global__ void compute(float* x, int laps) {
  float value = x[INDEX];
  for (int lap = 0; lap < laps; lap++)
#pragma unroll
    for (int step = 0; step < 16; step++) value = value * 0.5f + 1;
  x[INDEX] = value;
}
extern "C" __global__ void stream(float4* to, const float4* from) { to[INDEX] = from[INDEX]; }
extern "C" __global__ void mix(unsigned* to, const unsigned* from, unsigned salt) {
  __shared__ unsigned shared[256];
  shared[threadIdx.x] = from[INDEX];
  __syncthreads();
  to[INDEX] = to[INDEX] * 31 + shared[blockDim.x - 1 - threadIdx.x] + salt;
}
extern "C" __global__ void put(int* to, long place, int value) { to[place + INDEX] = value; }
extern "C" __global__ void get(int* to, const int* from, long place) { *to = from[place]; }
extern "C" __global__ void walk(const volatile int* from, long stride, int count, int* sum) {
  long place = threadIdx.x;
  for (int step = 0; step < count; step++) place += stride + from[place];
  *sum = place;
}
extern "C" __global__ void answer(int* mine, int* theirs, int first, int last) {
  for (int turn = first; turn <= last; turn += 2) {
    while (__hip_atomic_load(theirs, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < turn - 1) {}
    __hip_atomic_store(mine, turn, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  }
}
extern "C" __global__ void speak(int number) { printf("%d\\n", number); }
"""


def small(chip="vega64", cus=4, **overrides):
    """A new Gpu of a few CUs, and the kernels on it. Two underscores in a keyword stand for a dot."""
    values = {key.replace("__", "."): value for key, value in overrides.items()}
    gpu = wl.Gpu(chip, overrides={"cus": cus, "shader_engines": 1, "dies": 1} | values)
    return gpu, gpu.compile(source=SOURCE, language="hip")


def floats(groups):
    return np.zeros(256 * groups, np.float32)


def timed(gpu, *jobs):
    """Each job gets a queue of its own. Gives the timeline, from cold caches."""
    gpu.flush_caches()
    with gpu.timeline() as timeline:
        for job in jobs:
            job(gpu.queue())
    return timeline


def computing(kernels, groups, laps):
    return lambda queue: queue.launch(kernels["compute"], groups, 256, [floats(groups), laps])


def streaming(kernels, size, to=None, source=None):
    to, source = (np.zeros(size, np.uint8) if each is None else each for each in (to, source))
    return lambda queue: queue.launch(kernels["stream"], size // (16 * 256), 256, [to, source])
