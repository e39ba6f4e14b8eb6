#include "warpline/cli/run.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <sstream>

#include "warpline/cli/console.h"
#include "warpline/cli/executable.h"
#include "warpline/cli/program.h"
#include "warpline/cli/progress.h"
#include "warpline/cli/run_folder.h"
#include "warpline/report/folders.h"
#include "warpline/report/writers.h"
#include "warpline/trace/trace_file.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;

fs::path new_folder_for(const Program& program) {
  return make_new_folder(
      fmt::format("warpline-out/{}-{:%Y%m%d-%H%M%S}", program.name(), fmt::localtime(std::time(nullptr))));
}

/// Keeps a terminal's bottom line up to date, or gives a log a line now and then.
class ProgressDisplay {
 public:
  void show(const RunRecord& record, Mode mode) {
    const Seconds now = std::chrono::steady_clock::now() - start_;
    std::string text = "waiting for the program to use the GPU";
    if (!record.processes.empty()) {
      const ProcessRecord& process = record.processes.back();
      text = progress_text(process, time_left_.update(process.outlook, process.warp_instructions, now), mode);
    }
    if (!is_log()) return status_.show("warpline: " + text);
    if (now < next_log_line(last_logged_)) return;
    last_logged_ = now;
    say(fmt::format("after {}: {}", rough_duration(std::chrono::floor<std::chrono::seconds>(now)), text));
  }
  void hide() { status_.hide(); }

 private:
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  TimeLeft time_left_;
  StatusLine status_;
  Seconds last_logged_{};
};

/// One run of a program, from its empty journal to its summary.
class Run {
 public:
  Run(const RunSettings& settings, const MetricSet& metrics, const Views& views, const Command& command,
      const RunFolder& folder)
      : settings_(settings), metrics_(metrics), views_(views), folder_(folder), journal_(settings.journal) {
    outcome_.command = command;
  }

  Ending execute(const Program& program, const std::function<void(const Report&)>& take_report) {
    Command command;
    const bool prepared = attempt([&] { command = program.prepare(settings_.gpu); });
    Supervisor supervisor;  // Until the reports are safe.
    if (prepared) attempt([&] { follow(supervisor, command); });
    const std::optional<Failure> failure = journal_.record().failure;
    publish(take_report);
    if (failure && ending_.interrupt == 0) return {.status = static_cast<int>(failure->kind)};
    return ending_;
  }

 private:
  bool attempt(const auto& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      stop(error.what());
      ending_ = {.status = static_cast<int>(FailureKind::input)};
      return false;
    }
  }

  void stop(const std::string& reason) {
    outcome_.stopped = reason;
    say("error: " + reason);
  }

  void follow(Supervisor& supervisor, const Command& command) {
    setenv(kJournalVariable, settings_.journal.c_str(), 1);
    // Huge pages for the heap, as the model hops about tens of megabytes. It saves a tenth of the time.
    // Blocks under 4 MiB come from the heap too, since a mapping of their own would hold few whole huge pages.
    setenv("GLIBC_TUNABLES",
           "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:glibc.malloc.mmap_threshold=0x400000",
           /*replace=*/0);
    ProgressDisplay progress;
    const auto tick = [&] {
      relay_messages();
      progress.show(journal_.record(), settings_.mode);
    };
    ending_ = supervisor.run(command, Supervisor::Streams::inherited, {tick, [&] { progress.hide(); }});
    relay_messages();

    if (ending_.signal == 0) outcome_.exit_status = ending_.status;
    if (const int signal = ending_.interrupt != 0 ? ending_.interrupt : ending_.signal) {
      stop(fmt::format("the program was stopped by signal {} ({})", signal, strsignal(signal)));
    } else if (journal_.record().processes.empty()) {
      const std::string hint = std::string(" If it starts one that links CUDA statically: ") + kHowToRebuild;
      say("the program never used Warpline's GPU." + (settings_.gpu.runs_gcn() ? "" : hint));
    }
  }

  void relay_messages() {
    journal_.catch_up();
    const RunRecord& record = journal_.record();
    while (warnings_relayed_ < record.warnings.size()) say("warning: " + record.warnings[warnings_relayed_++]);
    if (record.failure && !std::exchange(failure_relayed_, true)) say("error: " + record.failure->message);
  }

  void publish(const std::function<void(const Report&)>& take_report) {
    const bool used_gpu = !journal_.record().processes.empty();
    const std::vector<std::string> captures = journal_.record().captures;
    const Report report(settings_, metrics_, journal_.take_record(), outcome_);
    if (take_report) take_report(report);
    store(report);
    if (!used_gpu) return;
    if (!report.complete() && !failure_relayed_ && !outcome_.stopped) say("warning: " + *report.error);
    std::ostringstream summary;
    write_summary(report, summary);
    for (const fs::path& trace : trace_files(folder_.path())) summary << "Trace: " << trace.string() << '\n';
    for (const fs::path capture : captures) {
      const fs::path own_part = capture.lexically_relative(settings_.journal.parent_path());
      summary << "Capture: " << (folder_.path() / own_part).string() << '\n';
    }
    summary << "Results: " << (folder_.path() / kRecordFile).string();
    if (const fs::path page = folder_.path() / "report.html"; exists(page)) summary << "\nPage: " << page.string();
    say(summary.str());
  }

  void store(const Report& report) const {
    try {
      folder_.set_aside_reports();  // Of `warpline report`, or of a run on another machine, which the lock may miss.
      write_record(report, folder_.path());
      remove(settings_.journal);
      write_views(report, views_, folder_.path());
    } catch (const std::system_error& error) {
      throw std::runtime_error(
          fmt::format("{}. `warpline report {}` can write the reports later", error.what(), folder_.path().string()));
    }
  }

  const RunSettings& settings_;
  const MetricSet& metrics_;
  const Views& views_;
  const RunFolder& folder_;
  JournalReader journal_;
  Outcome outcome_;
  Ending ending_;
  std::size_t warnings_relayed_ = 0;
  bool failure_relayed_ = false;
};

}  // namespace

Ending run_program(const Command& command, RunSettings settings, const MetricSet& metrics, const Views& views,
                   const fs::path& out, const std::function<void(const Report&)>& take_report) {
  const Program program(command);
  program.check_options(settings);
  settings.counts_instances = metrics.needs_instances();
  const RunFolder folder(out.empty() ? new_folder_for(program) : out);
  folder.set_aside_all();
  settings.journal = folder.own_journal();
  settings.start_journal();
  return Run(settings, metrics, views, command, folder).execute(program, take_report);
}

}  // namespace warpline::cli
