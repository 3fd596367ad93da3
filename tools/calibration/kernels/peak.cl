// Peak rates, on vectors of WIDTH elements of TYPE.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if WIDTH == 1
typedef TYPE Vector;
#define LANE(vector, lane) (vector)
#else
typedef TYPE Vector __attribute__((ext_vector_type(WIDTH)));
#define LANE(vector, lane) (vector)[lane]
#endif

static TYPE total(Vector vector) {
    TYPE sum = LANE(vector, 0);
    for (int lane = 1; lane < WIDTH; lane++) sum += LANE(vector, lane);
    return sum;
}

#ifdef ITERATIONS
// Sixteen dependent multiply-adds an iteration. The compiler picks the chip's fast form, as for mad().
kernel void multiply_add(global TYPE* out, float seed) {
    Vector x, y = (Vector)((TYPE)get_local_id(0));
    for (int lane = 0; lane < WIDTH; lane++) LANE(x, lane) = (TYPE)seed + (TYPE)lane;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
#pragma unroll
        for (int pair = 0; pair < 8; pair++) {
            x = y * x + y;
            y = x * y + x;
        }
    }
    out[get_global_id(0)] = total(y);
}
#else
// A thread's sixteen vectors are STEP apart, and start at GROUP_STEP * group + THREAD_STEP * thread.
static size_t place(uint first_group, int visit) {
    size_t group = first_group + get_group_id(0);
    return group * GROUP_STEP + get_local_id(0) * THREAD_STEP + (size_t)visit * STEP;
}

kernel void read_sixteen(global const Vector* data, uint first_group, global TYPE* sums) {
    Vector sum = 0;
    for (int visit = 0; visit < 16; visit++) sum += data[place(first_group, visit)];
    sums[(first_group + get_group_id(0)) * BLOCK + get_local_id(0)] = total(sum);
}

// Each of the `parts` passes takes one Vector from each of sixteen wider ones.
kernel void read_in_passes(global const Vector* data, uint first_group, global TYPE* sums, uint parts) {
    Vector sum = 0;
    for (uint part = 0; part < parts; part++) {
#pragma unroll
        for (int visit = 0; visit < 16; visit++) sum += data[place(first_group, visit) + part];
    }
    sums[(first_group + get_group_id(0)) * BLOCK + get_local_id(0)] = total(sum);
}

kernel void write_sixteen(global Vector* data, uint first_group) {
    for (int visit = 0; visit < 16; visit++) data[place(first_group, visit)] = (TYPE)get_local_id(0);
}
#endif
