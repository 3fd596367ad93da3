// A chain of multiply-adds on WIDTH floats at once. Each step needs the result of the one before.

kernel void chain(global float* out, float factor, int laps) {
  float values[WIDTH];
  for (int index = 0; index < WIDTH; index++) values[index] = get_local_id(0) + index;

  for (int lap = 0; lap < laps; lap++)
#pragma unroll
    for (int step = 0; step < 128; step++)
      for (int index = 0; index < WIDTH; index++) values[index] = mad(values[index], factor, values[index]);

  float sum = 0;
  for (int index = 0; index < WIDTH; index++) sum += values[index];
  out[get_global_id(0)] = sum;
}
