// Uses each family of OpenCL C's built-in functions.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CONVERT(T, x) convert_##T##_sat_rte(x)

constant float weights[4] = {1, 2, 3, M_PI_F};

kernel void reals(global float4* v, global double2* d, global half* h, global int4* n) {
  size_t i = get_global_id(0) + get_local_size(1) * get_num_groups(2) + get_work_dim();
  float4 x = v[i], whole;
  float3 p = normalize(cross(x.xyz, x.wzy)) * length(x.xy) + dot(x, x) + fast_distance(x, x.wzyx);
  x = mix(sin(x), pow(x, 2.0f), 0.5f) + clamp(x, 0.0f, 1.0f) + step(0.5f, x) + smoothstep(0.0f, 1.0f, x);
  x += fract(x, &whole) + frexp(x, n) + remquo(x, whole, n + 1) + ldexp(x, 3) + fmax(x, 0) + native_exp(x);
  x = select(x, (float4)(p, weights[i % 4]), isnan(x) | isless(x, whole)) + sign(x) + nan((uint4)0);
  d[i] = mad(exp(d[i]), rootn(d[i], 3), fma(d[0], d[1], degrees(d[2]))) + ilogb(x.x) + half_recip(x.y);
  vstore_half4_rtz(x + vloada_half4(i, h) + vload_half(0, h), i, h);
  v[i] = any(x > 0) ? shuffle(x, as_uint4(n[0])) : bitselect(x, whole, convert_float4_rtp(n[1]));
}

kernel void integers(global uchar* bytes, global long* wide, global uint* counts, local uint* scratch) {
  local int tile[64];
  event_t copied = async_work_group_copy(tile, (global int*)counts, 64, 0);
  wait_group_events(1, &copied);
  uchar8 b = vload8(get_local_id(0), bytes);
  b = add_sat(b, rotate(b, (uchar8)3)) + clz(b) + hadd(b, abs_diff(b, max(b, (uchar)9))) + popcount(b);
  vstore8(CONVERT(uchar8, convert_float8(upsample(b, b)) * 0.5f), 0, bytes);
  wide[0] = mad_sat(wide[1], wide[2], mul_hi(wide[3], LONG_MAX)) + mad24(tile[1], tile[2], 3) + abs(wide[4]);
  atomic_inc(scratch);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  atomic_cmpxchg(counts, atomic_add(counts + 1, *scratch), atom_max(wide, 5L));
}

kernel void newer(global atomic_int* counter, global atomic_flag* flag, global float* f) {
  int seen = atomic_load_explicit(counter, memory_order_acquire, memory_scope_device);
  atomic_compare_exchange_strong(counter, &seen, atomic_fetch_add(counter + 1, get_sub_group_size()));
  if (!atomic_flag_test_and_set(flag)) atomic_store_explicit(counter, seen, memory_order_release);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  f[get_global_linear_id()] = sub_group_reduce_add(*f) + sub_group_scan_exclusive_max(seen) + sub_group_any(seen);
}
