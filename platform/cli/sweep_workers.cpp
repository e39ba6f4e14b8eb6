#include "warpline/cli/sweep_workers.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "warpline/cli/console.h"
#include "warpline/cli/run.h"
#include "warpline/report/folders.h"
#include "warpline/report/json_reader.h"
#include "warpline/report/text_file.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;
using sweep::Digest;
using sweep::Result;
using sweep::Run;
using sweep::Status;

Result failure(std::string reason) { return {.status = Status::failed, .reason = std::move(reason)}; }
Result mishap(std::string reason) { return {.status = Status::failed, .reason = std::move(reason), .is_mishap = true}; }

/// SIGALRM then ends this process. 0 is never.
void set_alarm(double seconds) {
  const auto microseconds = static_cast<long>(seconds * 1e6);
  const itimerval timer{.it_interval = {}, .it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void redirect(int stream, const fs::path& file, int flags) {
  const int opened = open(file.c_str(), flags, 0666);
  if (opened < 0 || dup2(opened, stream) < 0) throw file_error("open", file);
  if (opened != stream) close(opened);
}

/// Gives this process a group of its own, which dies with the sweep, whatever a script starts in it.
void lead_group(pid_t sweep_process) {
  setpgid(0, 0);
  std::signal(SIGUSR1, [](int) { kill(0, SIGKILL); });
  std::signal(SIGALRM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGUSR1);
  if (getppid() != sweep_process) _exit(EXIT_FAILURE);
}

/// One run, in a process of its own. It stores the result itself, so killing the sweep cannot lose that.
class Worker {
 public:
  Worker(sweep::Planner& planner, const Run& run)
      : planner_(planner),
        sweep_(planner.sweep()),
        store_(planner.store()),
        run_(run),
        folder_(store_.folder_of(run.name)) {}

  void work() {
    make_folder(folder_);
    // Another sweep, or a job that an earlier one left, may be at the same run. The lock ends with this process.
    flock(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), LOCK_EX);
    Result result = store_.read(run_.name, planner_.metrics());
    if (planner_.is_settled(result)) return;
    try {
      if (!add_metrics_from_report(result)) result = simulate();
    } catch (const std::exception& error) {
      result = mishap(error.what());
    }
    set_alarm(0);
    store_.write(run_.name, result, planner_.metrics());
  }

 private:
  [[nodiscard]] MetricSet metrics_for(const GpuConfig& gpu, const Knowledge& known) const {
    const MetricCatalog catalog(gpu, known, sweep_.metric_files);
    const std::vector<std::string>& requested = planner_.metrics().names;
    std::vector<std::string> names = catalog.default_names();
    for (const std::string& name : requested) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return {catalog, names, requested};
  }

  [[nodiscard]] std::vector<Value> evaluate(const MetricSet& metrics, const Report& report) const {
    if (report.kernels.empty() || planner_.metrics().names.empty()) return {};
    return metrics.with_names(planner_.metrics().names).evaluate(report.all_kernels.activity);
  }

  /// A run that lacks only metrics need not be simulated again.
  bool add_metrics_from_report(Result& result) const {
    if (!result.lacks_only_metrics) return false;
    try {
      const Report report = read_report(folder_);
      const MetricSet metrics = metrics_for(report.settings.gpu, report.metrics.catalog().knowledge());
      if (!report.complete() || (metrics.needs_instances() && !result.has_instances)) return false;
      result.metrics = evaluate(metrics, report);
    } catch (const std::runtime_error&) {
      return false;  // The report has been deleted or damaged.
    }
    result.status = Status::ok;
    return true;
  }

  Result simulate() {
    RunSettings settings;
    settings.gpu = planner_.config_of(run_);
    settings.mode = sweep_.mode;
    settings.sampled = sweep_.sampled;
    settings.max_cycles = sweep_.max_cycles;
    settings.platform = sweep_.platform;
    const MetricSet metrics = metrics_for(settings.gpu, settings.mode);
    const sweep::Workload& workload = sweep_.workloads[run_.workload];
    enter(workload);

    const std::vector<Digest> arguments = stamp_arguments();
    Result result;
    set_alarm(sweep_.timeout_s.value_or(0));
    const Ending ending = run_program(workload.command, settings, metrics, {}, folder_, [&](const Report& report) {
      set_alarm(0);
      result = judge(report);
    });
    if (ending.interrupt != 0) end_as({.signal = ending.interrupt});
    // These come from a person, a scheduler or a lack of memory.
    for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP}) result.is_mishap |= ending.signal == signal;

    const std::vector<Digest> after = stamp_arguments();
    for (std::size_t i = 0; i < after.size(); ++i) {
      const bool has_changed = after[i] != arguments[i];
      if (has_changed || result.status == Status::ok) store_.note_output(run_.basis->arguments[i], has_changed);
    }
    for (const auto& [path, stamp] : run_.basis->files) {
      if (sweep::digest_stamps(path, store_.folder()) != stamp)
        return mishap(path.string() + " changed during the sweep");
    }
    return result;
  }

  void enter(const sweep::Workload& workload) const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (entry.path().filename() != "lock") remove_all(entry);  // What an earlier try left.
    }
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, folder_ / "stdout.txt", O_WRONLY | O_CREAT);
    redirect(STDERR_FILENO, folder_ / "stderr.txt", O_WRONLY | O_CREAT);
    fs::current_path(workload.folder);
    setenv("PWD", workload.folder.c_str(), 1);
    setenv("WARPLINE_RUN_FOLDER", folder_.c_str(), 1);
    for (const sweep::Setting& each : workload.environment) setenv(each.key.c_str(), each.value.c_str(), 1);
  }

  [[nodiscard]] std::vector<Digest> stamp_arguments() const {
    std::vector<Digest> stamps;
    stamps.reserve(run_.basis->arguments.size());
    for (const fs::path& path : run_.basis->arguments) stamps.push_back(sweep::digest_stamps(path, store_.folder()));
    return stamps;
  }

  [[nodiscard]] Result judge(const Report& report) const {
    if (report.error) return failure(*report.error);
    if (const int status = report.outcome.exit_status.value_or(0); status != 0) {
      return failure(fmt::format("the program exited with status {}", status));
    }
    Result result{.status = Status::ok,
                  .metrics = evaluate(report.metrics, report),
                  .has_instances = report.metrics.needs_instances()};
    if (report.race) result.reason = "not reproducible: " + *report.race;
    const Usage& kernels = report.all_kernels;
    if (report.kernels.empty() && report.totals.cycles == 0) {
      result.reason = "the program ran no kernel on Warpline's GPU";
    } else if (report.timed(kernels)) {
      result.figures = {static_cast<double>(report.totals.cycles),
                        report.totals.time_ns,
                        report.totals.energy_j,
                        static_cast<double>(kernels.activity.cycles),
                        kernels.activity.time_ns,
                        kernels.energy_j,
                        report.error_pct(),
                        report.avg_power_w(),
                        kernels.avg_power_w()};
    }
    return result;
  }

  sweep::Planner& planner_;
  const sweep::Sweep& sweep_;
  const sweep::Store& store_;
  const Run& run_;
  const fs::path folder_;
};

class Pool {
 public:
  Pool(sweep::Planner& planner, SweepObserver& observer) : planner_(planner), observer_(observer) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (const auto& [worker, run] : running_) reap(worker);
  }

  int run_all(const std::vector<Run*>& work, unsigned jobs) {
    for (auto next = work.begin(); next != work.end() || !running_.empty();) {
      while (next != work.end() && running_.size() < jobs) start(**next++);
      observer_.tick();
      if (const int signal = supervisor_.wait_for_signal()) {
        stop();
        return signal;
      }
      collect();
    }
    observer_.tick();
    return 0;
  }

 private:
  void start(Run& run) {
    const pid_t self = getpid();
    const pid_t worker = fork();
    if (worker < 0) throw file_error("start", "a run");
    if (worker > 0) {
      setpgid(worker, worker);
      running_[worker] = &run;
      return;
    }
    try {
      lead_group(self);
      Worker(planner_, run).work();
      _exit(EXIT_SUCCESS);
    } catch (const std::exception& error) {
      say(std::string("error: ") + error.what());
      _exit(EXIT_FAILURE);
    }
  }

  /// Ends whatever is left of the worker's group, and gives the signal that killed the worker, if any.
  static int reap(pid_t worker) {
    kill(-worker, SIGKILL);
    int status = 0;
    waitpid(worker, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  void collect() {
    while (true) {
      // WNOWAIT keeps the group's number from being given to another process before reap() has used it.
      siginfo_t ended{};
      if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) return;
      const auto worker = running_.extract(ended.si_pid);
      if (worker) {
        finish(*worker.mapped(), reap(ended.si_pid));
      } else {
        waitpid(ended.si_pid, nullptr, 0);  // A child of the shell that became this process.
      }
    }
  }

  void finish(Run& run, int signal) {
    run.result = planner_.store().read(run.name, planner_.metrics());
    if (run.result.status == Status::pending) {
      const double timeout_s = planner_.sweep().timeout_s.value_or(0);
      if (signal == SIGALRM && timeout_s > 0) {
        run.result = {.status = Status::timeout,
                      .reason = fmt::format("it took more than {} s", timeout_s),
                      .timeout_s = timeout_s};
      } else {
        run.result = mishap(signal == 0 ? "its result could not be stored"
                                        : fmt::format("it was stopped by signal {} ({})", signal, strsignal(signal)));
      }
      planner_.store().write(run.name, run.result, planner_.metrics());
    }
    observer_.finished(run);
  }

  void stop() {
    for (const auto& [worker, run] : std::exchange(running_, {})) {
      reap(worker);
      run->result = planner_.store().read(run->name, planner_.metrics());
    }
  }

  sweep::Planner& planner_;
  SweepObserver& observer_;
  Supervisor supervisor_;
  std::map<pid_t, Run*> running_;
};

}  // namespace

int run_on_this_machine(sweep::Planner& planner, const std::vector<Run*>& work, unsigned jobs,
                        SweepObserver& observer) {
  return Pool(planner, observer).run_all(work, jobs);
}

}  // namespace warpline::cli
