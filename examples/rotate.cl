// Turns a picture about its centre. The texture units blend the four texels around each place.
//   wavelane run examples/rotate.toml --save 2=turned.png

kernel void rotate_picture(read_only image2d_t picture, sampler_t sampler, write_only image2d_t turned,
                           float degrees) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 offset = convert_float2(pixel) + 0.5f - convert_float2(get_image_dim(turned)) / 2;
  float sine = native_sin(radians(degrees)), cosine = native_cos(radians(degrees));
  float2 place = (float2)(cosine * offset.x - sine * offset.y, sine * offset.x + cosine * offset.y);
  // A store outside the image does nothing, so the grid need not fit it.
  write_imagef(turned, pixel, read_imagef(picture, sampler, place + convert_float2(get_image_dim(picture)) / 2));
}
