#include "warpline/cli/sweep_command.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <unordered_map>

#include "warpline/cli/console.h"
#include "warpline/cli/platform_check.h"
#include "warpline/cli/program.h"
#include "warpline/cli/progress.h"
#include "warpline/cli/sweep_slurm.h"
#include "warpline/cli/sweep_workers.h"
#include "warpline/report/wording.h"
#include "warpline/sweep/choice.h"
#include "warpline/sweep/results_table.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using sweep::Run;
using sweep::Status;

constexpr std::size_t kFailuresShown = 10;

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::vector<fs::path> program_files(const sweep::Workload& workload, const GpuConfig& gpu) {
  const fs::path sweep_folder = fs::current_path();
  fs::current_path(workload.folder);
  std::vector<fs::path> files = Program(workload.command).files(gpu);
  for (fs::path& file : files) file = fs::absolute(file);
  fs::current_path(sweep_folder);
  return files;
}

std::string failure_text(const sweep::Sweep& sweep, const Run& run) {
  const std::string point = sweep::describe(sweep.points[run.point]);
  return fmt::format("{}{}{}: {}", sweep.workloads[run.workload].name, point.empty() ? "" : " at ", point,
                     run.result.reason);
}

/// A whole sweep, from its plan to its summary.
class Campaign : public SweepObserver {
 public:
  explicit Campaign(sweep::Planner& planner) : planner_(planner), plan_(planner.plan_all()) {}

  /// Runs that have the same name are done once.
  std::vector<Run*> choose_work(bool retries) {
    std::vector<Run*> work;
    std::unordered_map<std::uint64_t, Run*> by_name;
    std::size_t excluded = 0;
    for (Run& run : plan_.runs) {
      if (run.result.status == Status::excluded) ++excluded;
      if (planner_.is_settled(run.result) && !(retries && run.result.went_wrong())) continue;
      const auto [first, is_first] = by_name.try_emplace(run.name.value(), &run);
      if (is_first) {
        work.push_back(&run);
      } else {
        twins_.emplace_back(&run, first->second);
      }
    }
    to_do_ = work.size();
    const std::size_t kept = plan_.runs.size() - excluded - to_do_ - twins_.size();
    say(fmt::format("{} at {}: {} to run, {} done before{}{}", counted(planner_.sweep().workloads.size(), "workload"),
                    counted(plan_.designs.size(), "point"), with_commas(to_do_), with_commas(kept),
                    twins_.empty() ? "" : ", " + with_commas(twins_.size()) + " the same as others",
                    excluded == 0 ? "" : ", " + with_commas(excluded) + " excluded"));
    return work;
  }

  [[nodiscard]] const sweep::Plan& plan() const { return plan_; }

  void finished(const Run& run) override {
    ++done_;
    is_published_ = false;
    if (run.result.went_wrong()) ++gone_wrong_;
  }

  void tick() override {
    const Clock::time_point now = Clock::now();
    if (!is_published_ && now >= next_publishing_ && done_ < to_do_) publish();
    const Seconds elapsed = now - start_;
    if (!is_log()) return status_.show("warpline: " + progress(elapsed));
    const std::size_t tenths = 10 * done_ / to_do_;
    if (tenths == logged_tenths_ && elapsed < next_log_line(last_logged_)) return;
    logged_tenths_ = tenths;
    last_logged_ = elapsed;
    say(progress(elapsed));
  }

  void publish() {
    const Clock::time_point start = Clock::now();
    for (const auto& [twin, first] : twins_) twin->result = first->result;
    exclude_by_results(planner_.sweep(), plan_);
    write_results(planner_, plan_);
    is_published_ = true;
    // A large table is written less often, so that this never takes more than a hundredth of the time.
    next_publishing_ = start + std::max<Clock::duration>(std::chrono::seconds(1), 100 * (Clock::now() - start));
  }

  /// True if every run that is not excluded went well.
  bool summarize(const fs::path& out) {
    status_.hide();
    std::array<std::size_t, sweep::kStatusNames.size()> counts{};
    std::size_t wrong = 0;
    for (const Run& run : plan_.runs) {
      ++counts[static_cast<std::size_t>(run.result.status)];
      if (run.result.went_wrong() && ++wrong <= kFailuresShown) say(failure_text(planner_.sweep(), run));
    }
    for (const fs::path& output : planner_.outputs()) {
      say(fmt::format("{} changed during a run, so it counts as an output. If it is an input, list it under `inputs`.",
                      output.string()));
    }
    for (const std::string& line : describe_best_points(planner_.sweep(), plan_)) say(line);
    std::string text;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] != 0) text += (text.empty() ? "" : ", ") + with_commas(counts[i]) + ' ' + sweep::kStatusNames[i];
    }
    say(fmt::format("{}\nResults: {}\nPlots: {}", text, (out / sweep::kTableFile).string(),
                    (out / sweep::kPageFile).string()));
    return wrong == 0 && counts[static_cast<std::size_t>(Status::pending)] == 0;
  }

 private:
  [[nodiscard]] std::string progress(Seconds elapsed) const {
    std::string text = fmt::format("{}/{} done", with_commas(done_), counted(to_do_, "run"));
    if (gone_wrong_ != 0) text += fmt::format(", {} failed", with_commas(gone_wrong_));
    if (done_ == 0 || done_ == to_do_) return text;
    return text + ", about " + rough_duration(elapsed * (to_do_ - done_) / done_) + " left";
  }

  sweep::Planner& planner_;
  sweep::Plan plan_;
  std::vector<std::pair<Run*, const Run*>> twins_;
  std::size_t to_do_ = 0;
  std::size_t done_ = 0;
  std::size_t gone_wrong_ = 0;

  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_publishing_;
  bool is_published_ = false;
  StatusLine status_;
  std::size_t logged_tenths_ = 0;
  Seconds last_logged_{};
};

class TaskLog : public SweepObserver {
 public:
  void finished(const Run& run) override { say(run.name.text() + ": " + name_of(run.result.status)); }
  void tick() override {}
};

Ending run_task(sweep::Planner& planner, const fs::path& batch) {
  std::vector<Run> runs = planner.plan_part(share_of_this_task(batch));
  std::vector<Run*> work;
  for (Run& run : runs) {
    if (!planner.is_settled(run.result)) work.push_back(&run);
  }
  TaskLog log;
  return {.signal = run_on_this_machine(planner, work, cores_of_this_task(), log)};
}

}  // namespace

Ending run_sweep(const SweepRequest& request) {
  const fs::path started_in = fs::current_path();
  const fs::path file = request.file;
  const fs::path out = request.out.empty() ? "warpline-out" / file.stem() : fs::path(request.out);
  const fs::path batch = request.batch;
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path());
  sweep::Sweep sweep = sweep::read_sweep(batch.empty() ? file : submitted_file(batch), folder);
  if (request.platform) sweep.platform = {fs::absolute(*request.platform), request.platform_arguments};
  if (sweep.platform) check_platform_library(sweep.platform->library);
  if (request.uses_slurm) check_slurm_commands();
  const sweep::Store store(fs::absolute(out));

  fs::current_path(folder);
  sweep::Planner planner(sweep, store, program_files);
  if (!batch.empty()) return run_task(planner, batch);
  Campaign campaign(planner);
  std::vector<Run*> work = campaign.choose_work(request.retries);
  if (request.only_checks) return {};

  store.create();
  if (request.only_collects) work.clear();
  if (!request.only_collects) planner.note_arguments();
  for (Run* run : work) {
    if (run->result.went_wrong()) store.forget(run->name);
    run->result = {};
  }
  int signal = 0;
  if (!work.empty()) {
    campaign.publish();
    if (request.uses_slurm) {
      SlurmJob job(request, started_in, store, campaign.plan(), work);
      if (request.detaches) return {};
      signal = job.wait(planner, work, campaign);
    } else {
      signal = run_on_this_machine(planner, work, request.jobs != 0 ? request.jobs : usable_cores(), campaign);
    }
  }
  campaign.publish();
  const bool went_well = campaign.summarize(out);
  if (signal != 0) say("stopped. The same command goes on from here.");
  return {.status = went_well ? 0 : 1, .signal = signal};
}

}  // namespace warpline::cli
