// Repeats fetches whose results were recorded on a real GPU, and expects the same bits.
#include <cstring>
#include <map>
#include <sstream>
#include <string>

#include "texture_helpers.h"

using Words = std::vector<unsigned>;

constexpr char kRecordings[] =
#include "texture_bits.inc"
    ;

constexpr int kInputs = 6;
using Kernel = void (*)(cudaTextureObject_t, const unsigned*, uint4*);

// An instruction's results are %0 to %3, its object is %4, and a recording's inputs follow.
#define INSTRUCTIONS(X)                                                                     \
  X(fetch_1d, "tex.1d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5}];")                               \
  X(fetch_2d, "tex.2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];")                            \
  X(fetch_3d, "tex.3d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}];")                      \
  X(fetch_a1d, "tex.a1d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];")                          \
  X(fetch_a2d, "tex.a2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}];")                    \
  X(fetch_cube, "tex.cube.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}];")                  \
  X(fetch_acube, "tex.acube.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%8}];")                \
  X(offset_3d, "tex.3d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}], {%8,%9,%10,%10};")    \
  X(load_2d, "tex.2d.v4.f32.s32 {%0,%1,%2,%3}, [%4, {%5,%6}], {%7,%8};")                    \
  X(load_level, "tex.level.2d.v4.f32.s32 {%0,%1,%2,%3}, [%4, {%5,%6}], %7;")                \
  X(level_2d, "tex.level.2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}], %7;")                  \
  X(level_3d, "tex.level.3d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}], %8;")            \
  X(gradient_2d, "tex.grad.2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}], {%7,%8}, {%9,%10};") \
  X(half_pairs, "tex.2d.v2.f16x2.f32 {%0,%1}, [%4, {%5,%6}];")                              \
  X(halves,                                                                                 \
    "{.reg .b16 h<4>; tex.2d.v4.f16.f32 {h0,h1,h2,h3}, [%4, {%5,%6}];"                      \
    "mov.b32 %0, {h0,h1}; mov.b32 %1, {h2,h3};}")                                           \
  X(gather_2d, "tld4.r.2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}], {%7,%8};")               \
  X(gather_cube, "tld4.r.cube.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}];")

#define KERNEL(name, text)                                                                       \
  __global__ void name(cudaTextureObject_t texture, const unsigned* inputs, uint4* results) {    \
    const unsigned* const in = inputs + kInputs * threadIdx.x;                                   \
    uint4 out{};                                                                                 \
    asm(text                                                                                     \
        : "+r"(out.x), "+r"(out.y), "+r"(out.z), "+r"(out.w)                                     \
        : "l"(texture), "r"(in[0]), "r"(in[1]), "r"(in[2]), "r"(in[3]), "r"(in[4]), "r"(in[5])); \
    results[threadIdx.x] = out;                                                                  \
  }
INSTRUCTIONS(KERNEL)

#define ENTRY(name, text) {#name, name},
const std::map<std::string, Kernel> kKernels{INSTRUCTIONS(ENTRY)};

/// One texture and the fetches from it. Each field is a line of hexadecimal words that starts with its name.
struct Recording {
  std::string title;
  std::map<std::string, Words> fields;  // Repeated lines add to their field.

  template <typename Struct>
  Struct as(const char* name) {
    Struct value{};
    std::memcpy(&value, fields[name].data(), 4 * fields[name].size());
    return value;
  }
};

/// For a recording that lists none. They have the level's colour in `uniform`, if that is given. Otherwise they hold
/// their place counted from one and then 1, as floats, each plus 16 for each level.
Words made_up_texels(cudaExtent extent, unsigned level, const Words& uniform) {
  Words words;
  for (size_t index = 0; index < extent.width * extent.height * extent.depth; ++index) {
    if (!uniform.empty()) {
      words.insert(words.end(), &uniform[4 * level], &uniform[4 * level] + 4);
      continue;
    }
    const size_t row = index / extent.width;
    for (const size_t number : {index % extent.width, row % extent.height, row / extent.height, size_t{0}}) {
      const float value = number + 1 + 16 * level;
      std::memcpy(&words.emplace_back(), &value, sizeof value);
    }
  }
  return words;
}

cudaResourceDesc make_resource(Recording& recording) {
  const Words& array = recording.fields["array"];  // Width, height, depth, flags, levels, and the bytes of an element.
  const auto format = recording.as<cudaChannelFormatDesc>("format");
  const bool is_compressed = format.f >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
                             format.f <= cudaChannelFormatKindUnsignedBlockCompressed7SRGB;
  const size_t block = is_compressed ? 4 : 1;
  cudaResourceDesc resource{array[4] > 1 ? cudaResourceTypeMipmappedArray : cudaResourceTypeArray};
  const cudaExtent size{array[0], array[1], array[2]};
  EXPECT_OK(array[4] > 1 ? cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, size, array[4], array[3])
                         : cudaMalloc3DArray(&resource.res.array.array, &format, size, array[3]));

  char* texels = reinterpret_cast<char*>(recording.fields["texels"].data());
  for (unsigned level = 0; level < array[4]; ++level) {
    cudaArray_t target = resource.res.array.array;
    if (array[4] > 1) EXPECT_OK(cudaGetMipmappedArrayLevel(&target, resource.res.mipmap.mipmap, level));
    cudaMemcpy3DParms copy = whole_copy(target, texels, cudaMemcpyHostToDevice);
    Words made_up = texels == nullptr ? made_up_texels(copy.extent, level, recording.fields["uniform"]) : Words{};
    copy.srcPtr = {texels == nullptr ? static_cast<void*>(made_up.data()) : texels,
                   copy.extent.width / block * array[5], 0, copy.extent.height / block};
    EXPECT_OK(cudaMemcpy3D(&copy));
    if (texels != nullptr) texels += copy.srcPtr.pitch * copy.srcPtr.ysize * copy.extent.depth;
  }
  return resource;
}

void check(Recording& recording) {
  const cudaResourceDesc resource = make_resource(recording);
  const auto sampling = recording.as<cudaTextureDesc>("sampling");
  cudaTextureObject_t texture = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  const Words& wanted = recording.fields["gives"];
  unsigned* const results = upload(Words(wanted.size()));
  const Kernel kernel = kKernels.at(recording.title.substr(0, recording.title.find(':')));
  kernel<<<1, wanted.size() / 4>>>(texture, upload(recording.fields["at"]), reinterpret_cast<uint4*>(results));
  const Words got = download(results, wanted.size());
  for (size_t word = 0; word < wanted.size(); ++word) {
    if (got[word] == wanted[word] || ++failures > 20) continue;
    std::printf("%s: fetch %zu gave %x, not %x\n", recording.title.c_str(), word / 4, got[word], wanted[word]);
  }
}

std::vector<Recording> read_recordings() {
  std::vector<Recording> recordings;
  std::istringstream lines(kRecordings);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(':') != std::string::npos) {
      recordings.push_back({line});
      continue;
    }
    std::istringstream tokens(line);
    Words* field = nullptr;
    for (std::string token; tokens >> token;) {
      if (token == "gives") field->resize((field->size() + kInputs - 1) / kInputs * kInputs);
      if (field == nullptr || token == "gives") {
        field = &recordings.back().fields[token];
      } else {
        field->push_back(std::stoul(token, nullptr, 16));
      }
    }
  }
  return recordings;
}

int main() {
  std::vector<Recording> recordings = read_recordings();
  EXPECT(!recordings.empty());
  for (Recording& recording : recordings) check(recording);
  return verdict();
}
