#include <gmock/gmock.h>

#include "warpline/config/config_file.h"
#include "warpline/config/loaded_config.h"
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

// An invented GPU. What a test adds is on line 21.
constexpr const char* kOptions = R"(# Twelve SMs
-gpgpu_n_clusters 6  -gpgpu_n_cores_per_cluster 2  # in pairs
-gpgpu_compute_capability_major 7 -gpgpu_compute_capability_minor 5
-gpgpu_clock_domains 1000.0:2000:500:2500
-gpgpu_shader_core_pipeline 1280:32 -gpgpu_shader_cta 10 -gpgpu_shader_registers 0x8000
-gpgpu_num_sched_per_core 2 -gpgpu_scheduler lrr
-gpgpu_num_sp_units 4 -gpgpu_num_int_units 2 -gpgpu_num_dp_units 1 -gpgpu_num_sfu_units 2
-ptx_opcode_latency_fp 3,9,3,6,50 -ptx_opcode_initiation_fp 2,2,2,4,8
-gpgpu_tensor_core_avail 1 -gpgpu_num_tensor_core_units 2 -ptx_opcode_initiation_tensor 32
-gpgpu_shmem_size 32768 -gpgpu_shmem_num_banks 32 -gpgpu_smem_latency 17
-gpgpu_cache:dl1 S:16:128:8,F:T:m:L:L,A:96:4,16:0,32 -gpgpu_l1_latency 30 -gpgpu_l1_banks 2
-gpgpu_n_mem 3 -gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_cache:dl2 S:128:128:4,L:B:m:L:P,A:80:4,32:0,32
-network_mode 2 -gpgpu_l2_rop_latency 150 -dram_latency 98
-gpgpu_dram_buswidth 4 -gpgpu_dram_burst_length 8 -dram_data_command_freq_ratio 4
-gpgpu_dram_timing_opt "nbk=8:CCD=2:RRD=5:RCD=25:RAS=50:RP=30:RC=90:
                        CL=20:WL=4:CDLR=6:WR=15:nbkgrp=2:CCDL=4"
-gpgpu_frfcfs_dram_sched_queue_size 24
-gpgpu_num_reg_banks 4
-gpgpu_kernel_launch_latency 700
)";

class Gpgpusim : public ShellTest {
 protected:
  std::string write(const std::string& more = "") { return folder.write("card/gpgpusim.config", kOptions + more); }
  GpuConfig load(const std::string& more = "") { return load_config(write(more)); }
  std::string comments(const std::string& more) { return notes_as_comments(load_config_with_notes(write(more)).notes); }
};

// The latencies of docs/memory-system.md, in core cycles.
double l1_hit(const GpuConfig& gpu) {
  return 1 + (gpu.l1.size_kib == 0 ? 1 : gpu.l1.latency) + gpu.sm.write_back_latency;
}
double l2_hit(const GpuConfig& gpu) {
  return l1_hit(gpu) + 2 * gpu.noc.latency / gpu.clocks.noc_ratio + gpu.l2.latency / gpu.clocks.l2_ratio + 1;
}

TEST_F(Gpgpusim, GivesThePolicies) {
  const GpuConfig usual = load();
  EXPECT_THAT((std::array{usual.l1.write, usual.l1.set_hash, usual.l2.write, usual.l2.set_hash, usual.l2.slice_hash}),
              testing::ElementsAre("through", "linear", "back", "ipoly", "linear"));

  const GpuConfig other = load(
      "-gpgpu_cache:dl1 S:2:128:64,L:E:m:N:L,A:96:4,16 -gpgpu_cache:dl2 S:128:128:4,L:T:m:F:X,A:80:4,32 "
      "-gpgpu_memory_partition_indexing 2 -dram_bnk_indexing_policy 1 -gpgpu_scheduler two_level_active:6:0:1");
  EXPECT_THAT((std::array{other.l1.write, other.l1.write_miss, other.l1.set_hash}),
              testing::ElementsAre("evict", "no_allocate", "multiplicative"));
  EXPECT_THAT((std::array{other.l2.write, other.l2.write_miss, other.l2.set_hash, other.l2.slice_hash}),
              testing::ElementsAre("through", "fetch", "xor", "ipoly"));
  EXPECT_EQ(other.dram.bank_hash, "xor");
  EXPECT_EQ(other.sm.scheduler, "two_level");
  EXPECT_EQ(other.sm.scheduler_group, 6);

  const GpuConfig bare = load("-gpgpu_cache:dl1 none -gpgpu_cache:dl2 none");
  EXPECT_EQ(bare.l1.size_kib + bare.l2.size_kib, 0);
}

TEST_F(Gpgpusim, GivesTheShape) {
  const GpuConfig gpu = load();
  EXPECT_EQ(gpu.name, "card");
  EXPECT_EQ(gpu.compute_capability, 75);
  EXPECT_EQ(gpu.sm.count, 12);
  EXPECT_EQ(gpu.sm.resources.max_warps, 40);
  EXPECT_EQ(gpu.sm.resources.max_blocks, 10);
  EXPECT_EQ(gpu.sm.resources.registers, 32768);
  EXPECT_EQ(gpu.sm.scheduler, "round_robin");
  EXPECT_EQ(gpu.l1.size_kib, 32 + 16);
  EXPECT_EQ(gpu.sm.carveout_kib(0), 32);
  EXPECT_EQ(gpu.l1.replacement, "fifo");
  EXPECT_EQ(gpu.l2.size_kib, 6 * 64);
  EXPECT_EQ(gpu.dram.channels, 3);
  EXPECT_EQ(gpu.dram.banks(), 8);
  EXPECT_EQ(gpu.command.kernel_start_cycles, 700);

  const GpuConfig unified = load("-gpgpu_adaptive_cache_config -gpgpu_unified_l1d_size 80 -gpgpu_shmem_option 0,4,32");
  EXPECT_EQ(unified.l1.size_kib, 80);
  EXPECT_EQ(unified.sm.carveout_kib(1), 4);
}

TEST_F(Gpgpusim, LatenciesAreThoseThatGpgpusimShows) {
  const GpuConfig gpu = load();
  EXPECT_EQ(gpu.sm.unit(isa::Unit::load_store).latency, 17 + 5);
  EXPECT_EQ(l1_hit(gpu), 30 + 3);
  EXPECT_NEAR(l2_hit(gpu), 30 + 150 + 11, 1);
  EXPECT_NEAR(l2_hit(load("-gpgpu_gmem_skip_L1D 1 -network_mode 1")), 150 + 11 + 10, 1);
  // A core cycle is 1 ns, and a DRAM cycle 0.4.
  EXPECT_DOUBLE_EQ(gpu.dram.latency_ns, 98 + 2 + 8);
  EXPECT_DOUBLE_EQ(gpu.dram.activate_ns, 10);
  EXPECT_DOUBLE_EQ(gpu.dram.row_open_ns + gpu.dram.precharge_ns, 36);
  EXPECT_DOUBLE_EQ(gpu.dram.write_to_read_ns, 4);
}

TEST_F(Gpgpusim, BandwidthsAreThoseOfItsPortsAndBuses) {
  const auto dram_mb_per_s = [](const GpuConfig& gpu) {
    return gpu.dram.peak_bytes_per_cycle() * gpu.clocks.memory_mhz;
  };
  const GpuConfig gpu = load();
  EXPECT_EQ(dram_mb_per_s(gpu), 3 * 4 * 4 * 2500);
  // With a second chip, half of each burst is more than the sector that was asked for.
  EXPECT_EQ(dram_mb_per_s(load("-gpgpu_n_mem_per_ctrlr 2")), dram_mb_per_s(gpu));
  EXPECT_EQ(dram_mb_per_s(load("-gpgpu_dram_timing_opt 8:4:5:25:50:30:90:20:4:6:15")), dram_mb_per_s(gpu) / 2);
  EXPECT_EQ(gpu.l1.bytes_per_cycle, 64);
  const double flit_mb_per_s = gpu.noc.flit_bytes * 2000;
  EXPECT_EQ(gpu.noc.slice_flits_per_cycle * flit_mb_per_s, 32 * 500);    // The L2's port, at its clock.
  EXPECT_EQ(gpu.noc.sm_flits_per_cycle * flit_mb_per_s, 32 * 1000 / 2);  // Half a cluster's, at the core's.
}

TEST_F(Gpgpusim, TraceConfigTimesTheUnitsThatItNames) {
  const GpuConfig ptx = load();
  EXPECT_EQ(ptx.sm.unit(isa::Unit::fp32).latency, 6 + 5);
  EXPECT_EQ(ptx.sm.unit(isa::Unit::fp32).lanes, 16);  // Two units for each scheduler, and a warp in four cycles.
  EXPECT_EQ(ptx.sm.matrix(isa::MatrixFormat::f16).rate, 16 * 16 * 16 / 32);
  EXPECT_NE(load("-gpgpu_tensor_core_avail 0").sm.objection_to(isa::MatrixFormat::f16), "");

  folder.write("card/trace.config",
               "-trace_opcode_latency_initiation_sp 2,2\n"
               "-specialized_unit_3 1,4,16,4,4,TENSOR -trace_opcode_latency_initiation_spec_op_3 16,8");
  const GpuConfig traced = load();
  EXPECT_EQ(traced.sm.unit(isa::Unit::fp32).latency, 2 + 5);
  EXPECT_EQ(traced.sm.unit(isa::Unit::fp32).lanes, 32);
  EXPECT_EQ(traced.sm.unit(isa::Unit::fp64).lanes, ptx.sm.unit(isa::Unit::fp64).lanes);
  EXPECT_EQ(traced.sm.matrix(isa::MatrixFormat::f16).rate, 2 * 16 * 8 * 8 / 8);
  EXPECT_THAT(comments(""), HasSubstr("latency_fp 3,9,3,6,50\n#       By -trace_opcode_latency_initiation_sp."));
}

TEST_F(Gpgpusim, CanBeIncludedExtendedAndOverridden) {
  write();
  const std::string more = folder.write("more.txt", "-config card/gpgpusim.config\n-gpgpu_n_clusters 7");
  EXPECT_EQ(load_config(more).sm.count, 14);
  const GpuConfig gpu = load_config(folder.write("mine.yaml", "extends: more.txt\nl2.ways: 2"), {"sm.max_blocks=3"});
  EXPECT_EQ(gpu.name, "mine");
  EXPECT_EQ(gpu.sm.count, 14);
  EXPECT_EQ(gpu.l2.ways, 2);
  EXPECT_EQ(gpu.sm.resources.max_blocks, 3);
  EXPECT_EQ(load_config(write("-gpgpu_shmem_num_banks 24"), {"sm.shared_banks=8"}).sm.shared_banks, 8);
}

TEST_F(Gpgpusim, WindowsLineEndsAndMarkGiveTheSameConfig) {
  const std::string expected = config_to_yaml(load());
  std::string utf8 = "\xEF\xBB\xBF";
  for (const char letter : std::string_view(kOptions)) utf8 += letter == '\n' ? "\r\n" : std::string{letter};
  EXPECT_EQ(config_to_yaml(load_config(folder.write("card.config", utf8))), expected);
}

TEST_F(Gpgpusim, ListsWhatItCannotFollow) {
  EXPECT_THAT(comments(""), HasSubstr("no counterpart:\n#   -gpgpu_num_reg_banks 4\n\n"));
  EXPECT_THAT(comments("-gpgpu_perfect_mem 0"), Not(HasSubstr("perfect_mem")));
  EXPECT_THAT(comments("-gpgpu_cache:dl2 S:32:128:20,L:B:m:L:P,A:80:4,32"),
              HasSubstr("l2.ways is 16, the nearest to 20"));
  EXPECT_THAT(notes_in_brief(load_config_with_notes(write("-gpgpu_perfect_mem 1 -icnt_flit_sise 8 -a -b 1 -c")).notes),
              ElementsAre("warning: -icnt_flit_sise is ignored. Did you mean -icnt_flit_size?",
                          HasSubstr("exactly: -gpgpu_n_cores_per_cluster -gpgpu_perfect_mem"),
                          HasSubstr("no counterpart: -gpgpu_num_reg_banks -a -b and 1 more")));
}

TEST_F(Gpgpusim, ABookSimFileGivesTheTopology) {
  const std::string options = "-network_mode 1 -inter_config_file net.icnt -icnt_flit_size 20";
  const auto with = [&](const char* text) {
    folder.write("card/net.icnt", text);
    return load(options).noc;
  };
  EXPECT_THAT(comments(options), HasSubstr("no -inter_config_file was found"));
  const NocConfig mesh =
      with("\xEF\xBB\xBFtopology = mesh; // topology = fly;\r\nk = 4; n=2;\r\nrouting_delay = 0;\r\n");
  EXPECT_EQ(mesh.topology, "mesh");
  EXPECT_EQ(mesh.mesh_columns, 4);
  EXPECT_EQ(mesh.sms_per_router, 2);
  EXPECT_EQ(mesh.hop_latency, 3 + 1);
  EXPECT_EQ(mesh.link_flits_per_cycle, 0.5);  // A sector and its header take two flits of 20 bytes.
  EXPECT_EQ(with("topology = torus; n = 1;").topology, "ring");
  EXPECT_EQ(with("topology = fly; k = 12; n = 1;").topology, "crossbar");
  EXPECT_THAT([&] { with("topology = mesh;\nk = many;"); },
              ThrowsMessage<ConfigError>(HasSubstr("net.icnt:2: k is 'many'")));
}

TEST_F(Gpgpusim, AMistakeNamesItsFileAndLine) {
  for (const auto& [mistake, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"-gpgpu_n_clusters 8x", "-gpgpu_n_clusters is '8x'"},
           {"-gpgpu_n_clusters -4", "-gpgpu_n_clusters is '-4'"},
           {"-gpgpu_n_mem -gpgpu_l1_banks 2", "-gpgpu_n_mem is ''"},
           {"-gpgpu_n_mem=4", "'-gpgpu_n_mem=4' must have a space"},
           {"gpgpu_n_mem 4", "expected an option, but found 'gpgpu_n_mem'"},
           {"-gpgpu_scheduler \"gto", "the quote after -gpgpu_scheduler is never closed"},
           {"-gpgpu_scheduler best", "-gpgpu_scheduler is 'best'"},
           {"-gpgpu_clock_domains 1000:1000:1000", "-gpgpu_clock_domains is"},
           {"-gpgpu_shader_core_pipeline 1024:0", "-gpgpu_shader_core_pipeline is"},
           {"-gpgpu_cache:dl1 S:4:128", "-gpgpu_cache:dl1 is"},
           {"-gpgpu_cache:dl2 S:4:128:4,Q:B:m:L:P,A:8:4,8", "-gpgpu_cache:dl2 is"},
           {"-gpgpu_dram_timing_opt nbk=8:CCD=2", "-gpgpu_dram_timing_opt is"},
           {"-gpgpu_mem_addr_mapping dramid@8;RRBBCC", "-gpgpu_mem_addr_mapping is"},
           {"-ptx_opcode_initiation_fp 1,1,1,0,1", "-ptx_opcode_initiation_fp is"},
           {"-config missing", "-config is 'missing'"},
           {"-config gpgpusim.config", "-config is 'gpgpusim.config', but must be a file that does not include itself"},
           {"-gpgpu_shader_cta 0", "from -gpgpu_shader_cta: sm.max_blocks is '0'"},
           {"-gpgpu_shmem_num_banks 24", "from -gpgpu_shmem_num_banks: sm.shared_banks is 24"},
           {"-gpgpu_adaptive_cache_config 1 -gpgpu_unified_l1d_size 16",
            "from -gpgpu_unified_l1d_size: l1.size_kib is 16"},
       }) {
    const std::string file = write(mistake);
    EXPECT_THAT([&] { load_config(file); }, ThrowsMessage<ConfigError>(HasSubstr(file + ":21: " + message)));
  }
  EXPECT_THAT([&] { load_config(folder.write("card/gpgpusim.config", "")); },
              ThrowsMessage<ConfigError>(HasSubstr("does not set -gpgpu_cache:dl2")));
}

TEST_F(Gpgpusim, RunsAProgramAndConvertsToYamlWithTheSameReport) {
  write("-remark \"a\nname: b\"");
  setenv("WORKLOAD", SOURCE_FOLDER "/examples/vector_add/workload.yaml", 1);
  expect_ending(R"(warpline run --gpu card/gpgpusim.config --out a "$WORKLOAD")", 0, {"-gpgpu_num_reg_banks"});
  expect_ending("warpline config card/gpgpusim.config >converted.yaml", 0);
  EXPECT_THAT(folder.read("converted.yaml"), HasSubstr("#   -remark a name: b\n"));
  expect_ending(R"(warpline run --gpu converted.yaml --out b "$WORKLOAD" && cmp a/report.json b/report.json)", 0);
}

}  // namespace
}  // namespace warpline::test
