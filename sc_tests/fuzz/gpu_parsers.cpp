#include <cstring>

#include "parsers.h"
#include "warpline/config/input_file.h"
#include "warpline/firmware/packets.h"
#include "warpline/snapshot/file.h"
#include "warpline/snapshot/message_pack.h"
#include "warpline/test_soc/soc.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline::fuzz {
namespace {

using sc_core::SC_US;

constexpr std::uint64_t kData = 0x10'0000;
constexpr std::uint64_t kDataBytes = 0x4000;
constexpr std::uint32_t kSlots = 32;

/// What packets may point to.
struct Tables {
  std::array<wl_packet, kSlots> packets;
  std::array<wl_record, kSlots> records;
  std::array<std::uint64_t, 4> arguments{kData, kData + 1024, kData + 2048, 100};
  std::array<char, 16> name{"vector_add"};
  std::array<char, kDataBytes> code;
};

/// SystemC elaborates once, so every input meets the same GPU, after a reset.
class Board {
 public:
  explicit Board(const test::ScratchFolder& folder) : folder_(folder) {
    sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
    ptx_.copy(fresh_.code.data(), fresh_.code.size());
  }

  static Board& the() {
    static const test::ScratchFolder kFolder;
    static auto* const kBoard = new Board(kFolder);  // It must outlive SystemC's threads.
    return *kBoard;
  }

  std::string good_packets() {
    const std::uint64_t name = soc_.bus_address(&tables_->name);
    const std::uint64_t code = soc_.bus_address(&tables_->code);
    const std::uint32_t name_bytes = std::strlen(fresh_.name.data());
    const wl_shape shape = wl_linear_shape(2, 64);
    const wl_word word{kData, 1, 4, 0};
    const std::array packets{
        wl_map_packet(kData, kDataBytes, 0, 0),
        wl_load_packet(code, ptx_.size(), name, name_bytes),
        wl_find_packet(0, name, name_bytes),
        wl_copy_packet(kData, code, 256, WL_FLAG_SOURCE_ON_BUS),
        wl_fill_packet(kData + 1024, 7, 4, 256, 0),
        wl_heap_packet(kData + 4096, 4096),
        wl_launch_packet(0, &shape, soc_.bus_address(&tables_->arguments), WL_FLAG_RECORD_KERNEL),
        wl_word_packet(WL_OP_STORE, &word),
        wl_word_packet(WL_OP_POLL, &word),
        wl_signal_packet(1),
        wl_bare_packet(WL_OP_FLUSH, 0),
    };
    return {reinterpret_cast<const char*>(packets.data()), sizeof packets};
  }

  /// Whether the GPU has finished them all.
  bool play(std::string_view packets) {
    bool finished = false;
    soc_.run([&] {
      soc_.write(WL_REG_RESET, 1);
      sc_core::wait(50, SC_US);  // For what is on the bus.
      *tables_ = fresh_;
      const std::uint32_t count =
          packets.copy(reinterpret_cast<char*>(&tables_->packets), sizeof tables_->packets) / sizeof(wl_packet);
      open_ring(WL_REG_RECORD_RING, &tables_->records);
      open_ring(WL_REG_STREAMS, &tables_->packets);
      soc_.write(WL_REG_STREAMS + offsetof(wl_ring, produced), count);
      sc_core::wait(30, SC_US);
      finished = soc_.read(WL_REG_STREAMS + offsetof(wl_ring, consumed)) == count;
    });
    return finished;
  }

  /// Without what the config and the memory hold, which would be most of the bytes.
  std::string good_fields() {
    play(good_packets());
    soc_.gpus[0].save(snapshot_);
    Fields fields = snapshot::FileReader(snapshot_).read_fields();
    std::erase_if(fields, [](const auto& field) {
      return field.first.starts_with("data/") || (field.first.starts_with("config/") && field.first != "config/name");
    });
    const std::vector<std::uint8_t> packed = snapshot::pack(fields);
    return {packed.begin(), packed.end()};
  }

  std::string good_snapshot() {
    wrap(good_fields());
    return read_bytes(snapshot_, kMaxConfigBytes);
  }

  /// Takes a whole file, or the fields of one, as few changes would get past its checksum.
  bool restore(std::string_view input) {
    if (input.starts_with("WARPSNAP")) {
      folder_.write(snapshot_.filename(), std::string(input));
    } else {
      wrap(input);
    }
    play({});
    try {
      soc_.gpus[0].restore(snapshot_);
    } catch (const sc_core::sc_report&) {
      return false;
    }
    sc_core::sc_start(10, SC_US);
    return true;
  }

 private:
  void open_ring(std::uint32_t ring, const void* slots) {
    soc_.write(ring + offsetof(wl_ring, base_low), soc_.bus_address(slots));
    soc_.write(ring + offsetof(wl_ring, slots), kSlots);
  }

  void wrap(std::string_view fields) const {
    snapshot::FileWriter file(snapshot_);
    file.write_frame(std::as_bytes(std::span(fields)));
    file.finish();
  }

  const test::ScratchFolder& folder_;
  const std::filesystem::path snapshot_ = folder_.path() / "gpu.snapshot";
  const std::string ptx_ = test::vector_add_ptx();
  test::Soc<> soc_{{"tiny", {"sm.count=1", "l1.size_kib=100", "l2.size_kib=16", "memory.size_mib=16"}}};
  Tables fresh_{};
  Tables* const tables_ = soc_.make<Tables>();
};

}  // namespace

std::vector<Parser> gpu_parsers() {
  return {
      {"packets", [] { return std::vector{Board::the().good_packets()}; },
       [](std::string_view input) { return Board::the().play(input); }},
      {"snapshot",
       [] {
         return std::vector{Board::the().good_fields(), Board::the().good_snapshot()};
       },
       [](std::string_view input) { return Board::the().restore(input); }},
  };
}

}  // namespace warpline::fuzz
