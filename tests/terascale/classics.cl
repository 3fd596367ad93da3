kernel void saxpy(float a, global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void mandelbrot(global int* laps, float step, int most) {
#pragma OPENCL FP_CONTRACT OFF
  float left = get_global_id(0) * step - 2, top = get_global_id(1) * step - 1, x = 0, y = 0;
  int lap = 0;
  for (; lap < most && x * x + y * y <= 4; lap++) {
    float next = x * x - y * y + left;
    y = 2 * x * y + top;
    x = next;
  }
  laps[get_global_id(1) * get_global_size(0) + get_global_id(0)] = lap;
}

kernel void reduce(global const int* values, global int* sums, local int* partial) {
  int own = get_local_id(0);
  partial[own] = values[get_global_id(0)];
  for (int apart = get_local_size(0) / 2; apart; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < apart) partial[own] += partial[own + apart];
  }
  if (!own) sums[get_group_id(0)] = partial[0];
}

kernel void sgemm(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[16][16], b_tile[16][16];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
