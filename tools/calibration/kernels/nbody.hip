// One step of gravity from `tiles` groups of bodies; w is a body's mass. As in the measured kernel, all
// groups stage their tiles in the same place in global memory.
typedef float Vector __attribute__((ext_vector_type(4)));

extern "C" __global__ void nbody(const Vector* positions, const Vector* velocities, Vector* staging,
                                 int tiles, float interval, float softening, Vector* new_positions,
                                 Vector* new_velocities) {
    int body = blockIdx.x * blockDim.x + threadIdx.x;
    Vector own = positions[body];
    float ax = 0, ay = 0, az = 0;
    for (int tile = 0; tile < tiles; tile++) {
        staging[threadIdx.x] = positions[tile * blockDim.x + threadIdx.x];
        __syncthreads();
        for (int index = 0; index < blockDim.x; index++) {
            Vector other = staging[index];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = other.w * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        __syncthreads();
    }
    Vector acceleration = {ax, ay, az, 0}, velocity = velocities[body];
    new_positions[body] = own + (velocity + acceleration * (0.5f * interval)) * interval;
    new_velocities[body] = velocity + acceleration * interval;
}
