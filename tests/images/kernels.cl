#define SAMPLING(kind, Image, coordinates)                                                               \
  kernel void sample_##kind(read_only Image image, sampler_t sampler, global const float4* places,       \
                            global float4* out) {                                                        \
    float4 place = places[get_global_id(0)];                                                             \
    out[get_global_id(0)] = read_imagef(image, sampler, place.coordinates, place.w);                     \
  }

SAMPLING(1d, image1d_t, x)
SAMPLING(1d_array, image1d_array_t, xy)
SAMPLING(2d, image2d_t, xy)
SAMPLING(2d_array, image2d_array_t, xyzz)
SAMPLING(3d, image3d_t, xyzz)

kernel void copy(read_only image2d_t from, write_only image2d_t to) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, pixel, read_imagef(from, pixel));
}

kernel void copy_line(read_only image1d_buffer_t from, write_only image1d_buffer_t to) {
  int last = get_image_width(from) - 1, i = get_global_id(0);
  write_imageui(to, i, read_imageui(from, last - i));
}

kernel void describe(read_only image2d_array_t image, global int* out) {
  const sampler_t declared = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
  vstore4((int4)(get_image_dim(image), get_image_array_size(image), get_image_num_mip_levels(image)), 0, out);
  out[4] = get_image_channel_order(image) == CLK_BGRA && get_image_channel_data_type(image) == CLK_SIGNED_INT8;
  out[5] = read_imagei(image, declared, (float4)(-0.25f, 0, out[5], 0)).x;
}
