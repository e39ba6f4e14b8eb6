// Making, using and destroying texture and surface objects through CUDA's own functions.
#include "texture_helpers.h"

using Floats = std::vector<float>;
using Ints = std::vector<int>;

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& sampling = {},
                               const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &sampling, view));
  return texture;
}

cudaSurfaceObject_t surface_of(cudaArray_t array) {
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  EXPECT_OK(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

cudaResourceDesc linear(void* memory, size_t bytes) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {memory, cudaCreateChannelDesc<float>(), bytes};
  return resource;
}

cudaResourceDesc pitched(void* memory, size_t width, size_t height, size_t pitch) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, cudaCreateChannelDesc<float>(), width, height, pitch};
  return resource;
}

struct Kinds {
  cudaTextureObject_t buffer, rows, line, lines, volume, layers, cubes;
};

__global__ void fetch_each_kind(Kinds kinds, float* out) {
  *out++ = tex1Dfetch<float>(kinds.buffer, 5);
  *out++ = tex1Dfetch<float>(kinds.buffer, 6);
  *out++ = tex2D<float>(kinds.rows, 9, 1.5f);
  *out++ = tex1D<float>(kinds.line, 1.75f);
  *out++ = tex1DLayered<float>(kinds.lines, 0.5f, 2);
  *out++ = tex3D<float>(kinds.volume, 1, 1, 1);
  *out++ = tex2DLayered<float>(kinds.layers, 0.5f, 1.5f, 0);
  *out++ = texCubemapLayered<float>(kinds.cubes, 0.5f, -1, 0.5f, 1);
  const float4 around = tex2Dgather<float4>(kinds.rows, 1, 1);
  *out++ = around.x * 1000 + around.y * 100 + around.z * 10 + around.w;
}

void check_kinds() {
  float* const memory = upload(counting<float>(32));
  cudaTextureDesc filtered{{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  const cudaResourceViewDesc upper_layers{cudaResViewFormatFloat1, 2, 2, 4, 0, 0, 2, 3};
  const Kinds kinds{texture_of(linear(memory, 24)),
                    texture_of(pitched(memory, 3, 4, 32)),
                    texture_of(resource_of(counting_array<float>({4, 0, 0})), filtered),
                    texture_of(resource_of(counting_array<float>({4, 0, 3}, cudaArrayLayered))),
                    texture_of(resource_of(counting_array<float>({2, 2, 2})), filtered),
                    texture_of(resource_of(counting_array<float>({2, 2, 4}, cudaArrayLayered)), {}, &upper_layers),
                    texture_of(resource_of(counting_array<float>({2, 2, 12}, cudaArrayLayered | cudaArrayCubemap)))};
  float* const out = upload(Floats(9));
  fetch_each_kind<<<1, 1>>>(kinds, out);
  EXPECT(download(out, 9) == Floats{6, 0, 11, 2.25f, 9, 4.5f, 11, 38, 10021});
}

__global__ void fetch_from_own(const cudaTextureObject_t* textures, int* out) {
  out[threadIdx.x] = tex2D<int>(textures[threadIdx.x % 5], threadIdx.x % 3, 0);
}

// Objects work in any stream as soon as they exist, and outlive their destruction for work that is under way.
void check_lifetimes() {
  std::vector<cudaTextureObject_t> textures;
  for (int index = 0; index < 5; ++index) {
    textures.push_back(texture_of(resource_of(counting_array<int>({3, 1, 0}, 0, 10 * index))));
  }
  const cudaTextureObject_t* const table = upload(textures);
  int* const out = upload(Ints(40));
  cudaStream_t stream;
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int repeat = 0; repeat < 20; ++repeat) fetch_from_own<<<1, 40, 0, stream>>>(table, out);
  for (const cudaTextureObject_t texture : textures) EXPECT_OK(cudaDestroyTextureObject(texture));
  EXPECT_OK(cudaStreamSynchronize(stream));
  const Ints got = download(out, 40);
  for (int thread = 0; thread < 40; ++thread) EXPECT(got[thread] == thread % 5 * 10 + thread % 3);
}

__global__ void halve(cudaTextureObject_t finer, cudaSurfaceObject_t coarser) {
  surf2Dwrite(tex2D<float>(finer, 2 * threadIdx.x + 1, 2 * threadIdx.y + 1), coarser, 4 * threadIdx.x, threadIdx.y);
}

__global__ void fetch_levels(cudaTextureObject_t mipmap, float* out) {
  *out++ = tex2DLod<float>(mipmap, 0.25f, 0.25f, 1);
  *out++ = tex2DLod<float>(mipmap, 0.25f, 0.25f, 1.5f);
  *out++ = tex2DGrad<float>(mipmap, 0.25f, 0.25f, {1, 0}, {0, 1});
}

void check_mipmap_made_through_surfaces() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc mipmap{cudaResourceTypeMipmappedArray};
  EXPECT_OK(cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, {4, 4, 0}, 3, cudaArraySurfaceLoadStore));
  cudaTextureDesc sampling{{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaArray_t finer = counting_array<float>({4, 4, 0});
  for (int level = 1; level < 3; ++level) {
    cudaArray_t coarser = nullptr;
    EXPECT_OK(cudaGetMipmappedArrayLevel(&coarser, mipmap.res.mipmap.mipmap, level));
    halve<<<1, dim3(4 >> level, 4 >> level)>>>(texture_of(resource_of(finer), sampling), surface_of(coarser));
    finer = coarser;
  }
  sampling.normalizedCoords = 1;
  sampling.mipmapFilterMode = cudaFilterModeLinear;
  sampling.maxMipmapLevelClamp = 2;
  float* const out = upload(Floats(3));
  fetch_levels<<<1, 1>>>(texture_of(mipmap, sampling), out);
  EXPECT(download(out, 3) == Floats{3.5f, 6, 8.5f});
}

__global__ void move_elements(cudaSurfaceObject_t shorts, cudaSurfaceObject_t cube) {
  surfCubemapwrite<int>(surf1Dread<short>(shorts, 2), cube, 0, 0, 0);
  surfCubemapwrite<int>(surf1Dread<short>(shorts, 98, cudaBoundaryModeClamp), cube, 0, 0, 1);
  surfCubemapwrite<int>(surf1Dread<short>(shorts, 98, cudaBoundaryModeZero), cube, 0, 0, 2);
  surfCubemapwrite<int>(surf1Dread<char4>(shorts, 4).z, cube, 4, 0, 3, cudaBoundaryModeClamp);
  surfCubemapwrite<int>(77, cube, 4, 0, 4, cudaBoundaryModeZero);
}

__global__ void reduce_and_convert(cudaSurfaceObject_t ints, cudaSurfaceObject_t bytes, cudaSurfaceObject_t halves) {
  const int lane = threadIdx.x;
  asm volatile("sured.b.add.1d.u32.trap [%0, {0}], %1;" ::"l"(ints), "r"(lane));
  asm volatile("sured.b.max.1d.u32.trap [%0, {4}], %1;" ::"l"(ints), "r"(lane - 5));
  asm volatile("sured.p.min.1d.b32.clamp [%0, {%1}], %2;" ::"l"(ints), "r"(lane + 2), "r"(lane - 5));
  asm volatile("sured.b.or.1d.b32.zero [%0, {16}], %1;" ::"l"(ints), "r"(lane));
  if (lane != 0) return;
  asm volatile("sust.p.1d.v4.b32.trap [%0, {0}], {%1, %2, %3, %3};" ::"l"(bytes), "r"(-300), "r"(300), "r"(-7));
  asm volatile("sust.p.1d.b32.trap [%0, {0}], {%1};" ::"l"(halves), "r"(__float_as_int(0.3f)));
}

void check_formatted_surfaces() {
  const cudaChannelFormatDesc half_format = cudaCreateChannelDescHalf();
  cudaArray_t halves = nullptr;
  EXPECT_OK(cudaMallocArray(&halves, &half_format, 1, 0, cudaArraySurfaceLoadStore));
  const cudaArray_t ints = counting_array<int>({4, 0, 0}, cudaArraySurfaceLoadStore);
  const cudaArray_t bytes = make_array<char4>({1, 0, 0}, cudaArraySurfaceLoadStore);
  reduce_and_convert<<<1, 32>>>(surface_of(ints), surface_of(bytes), surface_of(halves));
  EXPECT(contents_of<int>(ints) == Ints{497, -1, -5, -4});
  EXPECT(contents_of<unsigned>(bytes)[0] == 0xF9F97F80);
  EXPECT(contents_of<unsigned short>(halves)[0] == 0x34CC);  // Rounded toward zero.
}

void check_surfaces() {
  const cudaArray_t cube = counting_array<int>({1, 1, 6}, cudaArrayCubemap | cudaArraySurfaceLoadStore);
  move_elements<<<1, 1>>>(surface_of(counting_array<short>({4, 0, 0}, cudaArraySurfaceLoadStore, -9)),
                          surface_of(cube));
  EXPECT(contents_of<int>(cube) == Ints{-8, -6, 0, -6, 5, 6});
}

void check_errors() {
  char* const memory = upload(std::vector<char>(4096));
  const cudaResourceDesc floats = resource_of(make_array<float>({16, 8, 0}));
  const cudaResourceDesc bytes = resource_of(make_array<char>({16, 8, 0}));
  cudaTextureObject_t object = 0;
  const auto create = [&](cudaResourceDesc resource, cudaTextureDesc sampling = {}) {
    return cudaCreateTextureObject(&object, &resource, &sampling, nullptr);
  };
  EXPECT_STATUS(create(resource_of(nullptr)), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(create(linear(memory + 256, 64)), cudaErrorInvalidValue);
  EXPECT_STATUS(create(linear(memory, size_t{1} << 33)), cudaErrorInvalidValue);
  EXPECT_STATUS(create(pitched(memory, 8, 8, 48)), cudaErrorInvalidValue);
  EXPECT_STATUS(create(floats, {{cudaTextureAddressMode(7)}}), cudaErrorInvalidValue);
  EXPECT_STATUS(create(bytes, {{}, cudaFilterModeLinear}), cudaErrorInvalidFilterSetting);
  EXPECT_STATUS(create(floats, {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat}), cudaErrorInvalidNormSetting);
  const cudaTextureDesc plain{};
  for (const cudaResourceViewDesc view : {cudaResourceViewDesc{cudaResViewFormatFloat1, 8, 8},
                                          {cudaResViewFormatUnsignedChar1, 16, 8},
                                          {cudaResViewFormatFloat1, 16, 8, 0, 0, 1}}) {
    EXPECT_STATUS(cudaCreateTextureObject(&object, &floats, &plain, &view), cudaErrorInvalidValue);
  }
  const cudaResourceDesc not_an_array = linear(memory, 64);
  EXPECT_STATUS(cudaCreateSurfaceObject(&object, &not_an_array), cudaErrorInvalidValue);

  cudaTextureDesc sampling{{cudaAddressModeBorder}};
  cudaResourceDesc resource{};
  sampling.maxAnisotropy = 99;
  EXPECT_OK(create(floats, sampling));
  sampling = {};
  EXPECT_OK(cudaGetTextureObjectTextureDesc(&sampling, object));
  EXPECT_OK(cudaGetTextureObjectResourceDesc(&resource, object));
  EXPECT(sampling.addressMode[0] == cudaAddressModeBorder && sampling.maxAnisotropy == 99);
  EXPECT(resource.res.array.array == floats.res.array.array);
  EXPECT_STATUS(cudaGetSurfaceObjectResourceDesc(&resource, object), cudaErrorInvalidValue);
  EXPECT_OK(cudaDestroyTextureObject(object));
  EXPECT_STATUS(cudaGetTextureObjectResourceDesc(&resource, object), cudaErrorInvalidValue);
  EXPECT_OK(cudaDestroyTextureObject(object));
}

int main() {
  check_kinds();
  check_lifetimes();
  check_mipmap_made_through_surfaces();
  check_surfaces();
  check_formatted_surfaces();
  check_errors();
  return verdict();
}
