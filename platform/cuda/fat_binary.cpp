#include "warpline/cuda/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "warpline/runtime/binary_fields.h"

namespace warpline::cuda {
namespace {

using runtime::field;
using runtime::slice;

// NVIDIA does not publish these layouts; they are what nvcc 12 and 13 write.
struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t image_bytes;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t unknown_at_2;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t unknown_at_20;
  std::uint32_t version;
  std::uint32_t architecture;
  std::uint64_t unknown_at_32;
  std::uint64_t flags;
  std::uint64_t unknown_at_48;
  std::uint64_t expanded_bytes;
};

constexpr std::uint16_t kPtxKind = 1;
constexpr std::uint16_t kCubinKind = 2;
constexpr std::uint64_t kLz4Flag = 0x2000;
constexpr std::uint64_t kZstdFlag = 0x8000;
constexpr std::uint64_t kMostGrowth = 1 << 15;  // zstd takes 4 bytes for 128 KiB at best.

std::uint32_t distance(std::uint32_t one, std::uint32_t other) { return std::max(one, other) - std::min(one, other); }

}  // namespace

FatBinary::FatBinary(std::string_view container) {
  const auto header = field<ContainerHeader>(container, 0);
  if (!container.starts_with(kMagic) || header.header_bytes < sizeof header) {
    throw std::runtime_error("its header is wrong");
  }
  bytes_ = header.header_bytes + header.image_bytes;

  for (std::string_view rest = slice(container, header.header_bytes, header.image_bytes); !rest.empty();) {
    const auto image = field<ImageHeader>(rest, 0);
    if (image.header_bytes < sizeof image) throw std::runtime_error("an image's header is too short");
    std::string_view payload = slice(rest, image.header_bytes, image.padded_bytes);
    rest.remove_prefix(image.header_bytes + image.padded_bytes);
    if ((image.flags & (kLz4Flag | kZstdFlag)) != 0) payload = slice(payload, 0, image.compressed_bytes);
    const Image found{image.architecture, image.flags, image.expanded_bytes, payload};
    if (image.kind == kPtxKind) ptx_.push_back(found);
    if (image.kind == kCubinKind) cubins_.push_back(found);
  }
}

std::optional<FatBinary::Ptx> FatBinary::ptx(std::uint32_t compute_capability) const {
  if (ptx_.empty()) return std::nullopt;
  const std::uint32_t newest = std::min(compute_capability, kNewestRunnable);
  const Image best = std::ranges::min(ptx_, {}, [&](const Image& image) {
    return std::pair{image.architecture > newest, distance(image.architecture, newest)};
  });
  std::string text = expand(best);
  text.resize(std::min(text.size(), text.find('\0')));
  return Ptx{best.architecture, std::move(text)};
}

std::optional<std::string> FatBinary::cubin(std::uint32_t compute_capability) const {
  if (cubins_.empty()) return std::nullopt;
  return expand(std::ranges::min(cubins_, {},
                                 [&](const Image& image) { return distance(image.architecture, compute_capability); }));
}

std::string FatBinary::expand(const Image& image) {
  if ((image.flags & (kLz4Flag | kZstdFlag)) == 0) return std::string{image.payload};
  if (image.expanded_bytes > INT32_MAX) throw std::runtime_error("an image claims more than 2 GiB");
  if (image.expanded_bytes > kMostGrowth * image.payload.size()) {
    throw std::runtime_error("an image claims more than it can hold");
  }
  std::string bytes(image.expanded_bytes, '\0');
  const std::string_view packed = image.payload;
  const std::size_t written =
      (image.flags & kZstdFlag) != 0
          ? ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size())
          : static_cast<std::size_t>(LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                                                         static_cast<int>(bytes.size())));
  if (written != bytes.size()) throw std::runtime_error("an image does not decompress");
  return bytes;
}

}  // namespace warpline::cuda
