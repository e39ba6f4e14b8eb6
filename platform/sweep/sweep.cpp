#include "warpline/sweep/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <random>

#include "warpline/config/config_file.h"
#include "warpline/sweep/result.h"
#include "warpline/workload/field.h"

namespace warpline::sweep {
namespace {

namespace fs = std::filesystem;
using workload::Field;

constexpr double kMaxRuns = 2e6;
constexpr double kMaxExactNumber = 9e15;
constexpr double kMaxSettings = 4e7;  // Of all points together.
constexpr std::size_t kMaxKeys = 1000;

double number(const Field& field, double least, double most) {
  const std::optional<double> value = as_number(field.text());
  if (!value || *value < least || *value > most) {
    field.fail(fmt::format("'{}' must be a number from {} to {}", field.text(), least, most));
  }
  return *value;
}

std::uint64_t whole_number(const Field& field, double least, double most) {
  const double value = number(field, least, most);
  if (value != std::floor(value)) field.fail(fmt::format("'{}' must be a whole number", field.text()));
  return static_cast<std::uint64_t>(value);
}

bool truth(const Field& field) {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(field.text()), value)) field.fail("expected true or false");
  return value;
}

std::string word(const Field& field) {
  std::string text = field.text();
  if (text.find('\0') != std::string::npos) field.fail("a program cannot be given a NUL character");
  return text;
}

std::vector<std::string> words(const std::vector<Field>& fields) {
  std::vector<std::string> all(fields.size());
  std::ranges::transform(fields, all.begin(), word);
  return all;
}

std::vector<Field> items_of(const Field& parent, const std::string& key) {
  const std::optional<Field> field = parent.find(key);
  return field ? field->items() : std::vector<Field>{};
}

Setting setting(const std::string& key, const Field& value) {
  if (!value.is_list()) return {key, value.text(), value.place().line};
  std::string list;
  for (const Field& item : value.items()) list += (list.empty() ? "" : ", ") + item.text();
  return {key, '[' + list + ']', value.place().line};
}

struct Leaf {
  std::string key;
  Field field;
};

/// A dotted key means the same as a nested one.
void add_leaves(const Field& section, const std::string& prefix, std::vector<Leaf>& leaves) {
  for (const Field& member : section.members()) {
    const std::string key = prefix + member.key();
    if (leaves.size() == kMaxKeys) member.fail(fmt::format("there are over {} keys, which is the limit", kMaxKeys));
    if (member.is_map() && !member.find("min") && !member.find("max")) {
      add_leaves(member, key + '.', leaves);
    } else if (const auto first = std::ranges::find(leaves, key, &Leaf::key); first != leaves.end()) {
      member.fail(fmt::format("already given on line {}", first->field.place().line));
    } else {
      leaves.push_back({key, member});
    }
  }
}

std::vector<Leaf> leaves_of(const Field& section) {
  std::vector<Leaf> leaves;
  add_leaves(section, "", leaves);
  return leaves;
}

Point point_of(const Field& section) {
  Point point;
  for (const auto& [key, field] : leaves_of(section)) point.push_back(setting(key, field));
  return point;
}

/// The values that one key takes: a list, or the steps of a range.
class Axis {
 public:
  explicit Axis(const Leaf& leaf) : key_(leaf.key), line_(leaf.field.place().line) {
    const Field& field = leaf.field;
    if (field.is_map()) {
      field.allow_only({"min", "max", "step"});
      first_ = number(field.at("min"), -kMaxExactNumber, kMaxExactNumber);
      const double span = number(field.at("max"), first_, kMaxExactNumber) - first_;
      if (const auto step = field.find("step")) step_ = number(*step, 1e-18, kMaxExactNumber);
      if (!field.find("step") && (first_ != std::floor(first_) || span != std::floor(span))) {
        field.fail("a range of fractions needs a `step`");
      }
      if (span / step_ > kMaxExactNumber) field.fail("the range has too many steps");
      size_ = static_cast<std::uint64_t>(span / step_ + 1e-9) + 1;
    } else {
      for (const Field& item : field.items()) listed_.push_back(setting(key_, item));
      size_ = listed_.size();
      if (size_ == 0) field.fail("there is no value");
    }
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  [[nodiscard]] Setting operator[](std::uint64_t index) const {
    if (!listed_.empty()) return listed_[index];
    return {key_, fmt::format("{:.12g}", first_ + step_ * static_cast<double>(index)), line_};
  }

 private:
  std::string key_;
  int line_;
  std::vector<Setting> listed_;
  double first_ = 0;
  double step_ = 1;
  std::uint64_t size_ = 0;
};

std::vector<Axis> axes_of(const Field& section) {
  std::vector<Axis> axes;
  for (const Leaf& leaf : leaves_of(section)) axes.emplace_back(leaf);
  if (axes.empty()) section.fail("there is no key");
  return axes;
}

Constraint constraint(const Field& field) {
  const std::string text = field.text();
  for (const std::string_view relation : {"<=", ">=", "==", "!=", "<", ">"}) {
    const std::size_t at = text.find(relation);
    if (at == std::string::npos) continue;
    return {boost::trim_copy(text.substr(0, at)), std::string(relation),
            boost::trim_copy(text.substr(at + relation.size())), field.place().line};
  }
  field.fail(fmt::format("'{}' must compare two things, as in `{} <= 600`", text, kAreaName));
}

class Reader {
 public:
  Reader(const fs::path& file, const fs::path& folder) : root_(Field::load(file)) {
    sweep_.file = file;
    sweep_.folder = folder;
  }

  Sweep read() && {
    root_.allow_only({"format", "gpu", "set", "workloads", "points", "grid", "random", "constraints", "skip_impossible",
                      "metrics", "metrics_files", "mode", "max_cycles", "timeout_s", "platform"});
    for (const Field& field : root_.at("workloads").items()) add_workload(field);
    if (sweep_.workloads.empty()) root_.at("workloads").fail("there is none");
    read_points();
    read_run_options();
    return std::move(sweep_);
  }

 private:
  void add_workload(const Field& field) {
    field.allow_only({"name", "command", "inputs", "env"});
    const Field command = field.at("command");
    Workload added{.name = {}, .command = words(command.items()), .folder = sweep_.folder, .line = field.place().line};
    if (added.command.empty() || added.command.front().empty()) command.fail("name a program");
    const fs::path program = added.command.front();
    std::error_code unreadable;
    const bool is_beside_file = exists(sweep_.folder / program, unreadable);
    if (!is_beside_file && is_regular_file(program, unreadable)) added.folder = fs::current_path();
    if (!command.is_list() && !exists(added.folder / program, unreadable) &&
        command.text().find(' ') != std::string::npos) {
      command.fail("write a program and its arguments as a list, as in [./sgemm, 256, 64]");
    }

    added.name = field.find("name") ? field.at("name").text() : program.stem().string();
    if (const auto same = std::ranges::find(sweep_.workloads, added.name, &Workload::name);
        same != sweep_.workloads.end()) {
      field.fail(
          fmt::format("the one on line {} is also called '{}'. Give each its own `name`", same->line, same->name));
    }
    for (const Field& input : items_of(field, "inputs")) added.inputs.push_back(existing_path(input, added.folder));
    if (const auto environment = field.find("env")) {
      for (const Field& variable : environment->members()) {
        if (variable.key().empty() || variable.key().find('=') != std::string::npos) variable.fail("this is no name");
        added.environment.push_back({variable.key(), word(variable)});
      }
    }
    sweep_.workloads.push_back(std::move(added));
  }

  static fs::path existing_path(const Field& field, const fs::path& folder) {
    const fs::path path = folder / field.text();
    if (!exists(path)) field.fail(path.string() + " does not exist");
    return path.lexically_normal();
  }

  void read_points() {
    const std::optional<Field> gpu = root_.find(kGpuKey);
    if (gpu && gpu->is_list()) gpu->fail("to sweep several, put the list under `grid`");
    sweep_.gpu = gpu ? setting(kGpuKey, *gpu) : Setting{kGpuKey, std::string(kDefaultGpu), 1};
    if (const auto fixed = root_.find("set")) sweep_.fixed = point_of(*fixed);
    for (const Field& section : root_.members()) {
      if (section.key() == "grid") add_grid(section);
      if (section.key() == "random") add_random(section);
      if (section.key() != "points") continue;
      const std::vector<Field> points = section.items();
      if (points.empty()) section.fail("there is none");
      for (const Field& point : points) add_point(point_of(point));
    }
    if (sweep_.points.empty()) sweep_.points.emplace_back();
    for (const Field& field : items_of(root_, "constraints")) add_constraint(field);
    if (const auto skip = root_.find("skip_impossible")) sweep_.skips_impossible = truth(*skip);
  }

  void add_constraint(const Field& field) {
    const Constraint added = constraint(field);
    if (!figure_named(added.left) && !figure_named(added.right)) return sweep_.constraints.push_back(added);
    for (const std::string& side : {added.left, added.right}) {
      if (figure_named(side) || as_number(side)) continue;
      field.fail(fmt::format("'{}' is compared with a result, so it must be a number or another result", side));
    }
    sweep_.result_constraints.push_back(added);
  }

  void add_point(Point point) {
    for (const Setting& each : point) {
      if (std::ranges::count(sweep_.keys, each.key) == 0) sweep_.keys.push_back(each.key);
    }
    if (sweep_.keys.size() > kMaxKeys) {
      sweep_.fail(point.back().line, fmt::format("the points have over {} keys, which is the limit", kMaxKeys));
    }
    sweep_.points.push_back(std::move(point));
  }

  void check_room(const Field& section, double points, std::size_t keys) const {
    const double runs =
        (points + static_cast<double>(sweep_.points.size())) * static_cast<double>(sweep_.workloads.size());
    if (runs > kMaxRuns) section.fail(fmt::format("this makes {} runs, and a sweep can have {}", runs, kMaxRuns));
    if (const double settings = points * static_cast<double>(keys); settings > kMaxSettings) {
      section.fail(fmt::format("its points times its keys are {}, and the limit is {}", settings, kMaxSettings));
    }
  }

  /// The last key changes fastest.
  void add_grid(const Field& section) {
    const std::vector<Axis> axes = axes_of(section);
    double count = 1;
    for (const Axis& axis : axes) count *= static_cast<double>(axis.size());
    check_room(section, count, axes.size());
    for (std::uint64_t index = 0; index < static_cast<std::uint64_t>(count); ++index) {
      Point point(axes.size());
      for (std::uint64_t axis = axes.size(), rest = index; axis-- > 0; rest /= axes[axis].size()) {
        point[axis] = axes[axis][rest % axes[axis].size()];
      }
      add_point(std::move(point));
    }
  }

  void add_random(const Field& section) {
    section.allow_only({"count", "seed", "keys"});
    const std::uint64_t count = whole_number(section.at("count"), 1, kMaxRuns);
    const std::vector<Axis> axes = axes_of(section.at("keys"));
    check_room(section, static_cast<double>(count), axes.size());
    // The standard fixes this engine's numbers, but not what its distributions make of them.
    std::mt19937_64 engine(section.find("seed") ? whole_number(section.at("seed"), 0, kMaxExactNumber) : 1);
    for (std::uint64_t index = 0; index < count; ++index) {
      Point point;
      for (const Axis& axis : axes) point.push_back(axis[engine() % axis.size()]);
      add_point(std::move(point));
    }
  }

  void read_run_options() {
    if (const auto mode = root_.find("mode")) {
      const std::string name = mode->text();
      sweep_.sampled = name == "sampled";
      if (name == mode_name(Mode::functional)) sweep_.mode = Mode::functional;
      if (!sweep_.sampled && name != mode_name(sweep_.mode)) {
        mode->fail(fmt::format("'{}' must be timed, sampled or functional", name));
      }
    }
    if (const auto cycles = root_.find("max_cycles")) sweep_.max_cycles = whole_number(*cycles, 1, 1e18);
    if (const auto timeout = root_.find("timeout_s")) sweep_.timeout_s = number(*timeout, 0.001, 1e8);
    if (const auto metrics = root_.find("metrics")) {
      sweep_.metrics = words(metrics->items());
      sweep_.metrics_line = metrics->place().line;
    }
    for (const Field& file : items_of(root_, "metrics_files")) {
      sweep_.metric_files.push_back(existing_path(file, sweep_.folder));
    }
    if (const auto platform = root_.find("platform"); platform && platform->is_map()) {
      platform->allow_only({"library", "arguments"});
      sweep_.platform = {existing_path(platform->at("library"), sweep_.folder),
                         words(items_of(*platform, "arguments"))};
    } else if (platform) {
      sweep_.platform = {existing_path(*platform, sweep_.folder), {}};
    }
  }

  const Field root_;
  Sweep sweep_;
};

}  // namespace

bool Constraint::holds(double left_value, double right_value) const {
  if (relation == "!=") return left_value != right_value;
  if (left_value == right_value) return relation.ends_with('=');
  return relation.starts_with(left_value < right_value ? '<' : '>');
}

void Sweep::fail(int line, const std::string& message) const { throw workload::WorkloadError({file, line}, message); }

Sweep read_sweep(const fs::path& file, const fs::path& folder) { return Reader(file, folder).read(); }

std::optional<double> as_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace warpline::sweep
