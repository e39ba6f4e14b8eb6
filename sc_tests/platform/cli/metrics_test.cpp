// `warpline metrics`, and choosing metrics for a run.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class Metrics : public ShellTest {
 protected:
  Metrics() { setenv("EXAMPLE", SOURCE_FOLDER "/examples/vector_add/workload.yaml", 1); }

  [[nodiscard]] nlohmann::json first_kernel() const { return report()["kernels"][0].at("metrics"); }
};

TEST_F(Metrics, AreListedAndSearchedWithUnitAndFormula) {
  expect_ending("warpline metrics nvprof L2 read hit", 0);
  EXPECT_THAT(out, ContainsRegex("l2_tex_read_hit_rate +% += 100 \\* l2_reads_found / l2_reads_sectors +# "));
  expect_ending("warpline metrics l2_reads_found", 0);
  EXPECT_THAT(out, HasSubstr("= l2_global_load_found + "));
  expect_ending("warpline metrics --format json dram__bytes_read.max.per_second", 0);
  EXPECT_EQ(nlohmann::json::parse(out).at(0).at("unit"), "byte/s");
  expect_ending("warpline metrics --format names breakdown:lts__throughput", 0);
  EXPECT_THAT(out, StartsWith("lts__t_sectors.avg.pct_of_peak_sustained_elapsed\n"));
  expect_ending("warpline metrics --inputs clocks.core", 0);
  EXPECT_EQ(out, "clocks.core_mhz\n");
  expect_ending("warpline metrics gld_transactoins", 2, {"nearest are gld_transactions"});
}

TEST_F(Metrics, AMistakeExits2BeforeTheRun) {
  folder.write("bad.xml", "<global>\n<metric name=A expr=B ></metric>\n</global>\n");
  expect_ending("warpline run --metrics ipc,global_hitrate -- touch ran", 2, {"global_hitrate", "global_hit_rate"});
  expect_ending("warpline run --metrics , -- touch ran", 2, {"names no metric"});
  expect_ending("warpline run --metrics-file bad.xml -- touch ran", 2, {"bad.xml:2", "unknown name B"});
  expect_ending("warpline run --metrics-file absent.xml touch ran", 2, {"absent.xml", "No such file"});
  EXPECT_FALSE(exists(folder.path() / "ran"));
  EXPECT_FALSE(exists(folder.path() / "warpline-out"));
}

// The example adds 262,144 floats: 8192 warps, each of which loads 8 sectors and stores 4.
TEST_F(Metrics, AddToTheDefaultsAndChangeNoCycle) {
  folder.write("mine.xml", "<global><metric name=PerWarp expr=gld_transactions/warps_launched ></metric></global>");
  expect_ending("warpline run --out out --metrics-file mine.xml \"$EXAMPLE\"", 0);
  EXPECT_EQ(first_kernel().at("PerWarp"), 8);
  const nlohmann::json cycles = report()["kernels"][0].at("cycles");

  expect_ending(
      "warpline run --out out --metrics-file mine.xml --metrics 'gst_transactions, launch__grid_size' "
      "--metrics sm__ctas_launched --set sm.count=2 \"$EXAMPLE\"",
      0);
  const nlohmann::json metrics = first_kernel();
  EXPECT_EQ(metrics.at("gst_transactions"), 8192 * 4);
  EXPECT_EQ(metrics.at("launch__grid_size"), 1024);
  EXPECT_EQ(metrics.at("sm__ctas_launched.min").get<int>() + metrics.at("sm__ctas_launched.max").get<int>(), 1024);
  EXPECT_TRUE(metrics.contains("ipc"));
  EXPECT_FALSE(metrics.contains("PerWarp"));

  expect_ending("warpline run --out out --metrics all,smsp__inst_executed.max \"$EXAMPLE\"", 0);
  EXPECT_EQ(report()["kernels"][0].at("cycles"), cycles);
}

TEST_F(Metrics, AKernelThatUsesEveryUnitHasEveryValueAndTheCountsOfHardware) {
  if (!HAVE_CUDA) GTEST_SKIP() << "needs a CUDA toolkit";
  expect_ending("warpline run --out out --metrics all every_unit && warpline metrics --format json", 0);
  const nlohmann::json metrics = first_kernel();
  for (const nlohmann::json& listed : nlohmann::json::parse(out)) {
    EXPECT_TRUE(metrics.contains(listed.at("name"))) << listed.at("name");
  }

  // From Nsight Compute 2025.3 on an H100 SXM, for this program. They depend on the code and not on the chip.
  const std::pair<const char*, double> measured[] = {
      {"smsp__warps_launched.sum", 512},
      {"smsp__inst_executed_op_global_ld.sum", 2560},
      {"smsp__sass_inst_executed_op_shared_st.sum", 640},
      {"smsp__sass_branch_targets_threads_divergent.sum", 1024},
      {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 311232},
      {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 49088},
      {"smsp__sass_thread_inst_executed_op_fp32_pred_on.sum", 425792},
      {"smsp__sass_thread_inst_executed_op_memory_pred_on.sum", 462784},
      {"smsp__sass_data_bytes_mem_global_op_st.sum", 196608},
      {"l1tex__t_requests.sum", 20480},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 3072},
      {"l1tex__t_set_accesses_pipe_lsu_mem_global_op_ld.sum", 19072},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 25216},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum", 6729},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", 16384},
      {"l1tex__t_sectors_pipe_tex_mem_texture.sum", 4096},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", 512},
      {"l1tex__m_l1tex2xbar_write_bytes.sum", 1572864},
      {"lts__t_sectors_srcunit_tex_op_write.sum", 40960},
      {"launch__shared_mem_per_block_static", 3328},
      {"launch__shared_mem_per_block_dynamic", 512},
  };
  for (const auto& [name, value] : measured) EXPECT_EQ(metrics.at(name), value) << name;
}

}  // namespace
}  // namespace warpline::test
