#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace warpline {

/// The implementations of one policy, by the names that configs use. `Args` are their constructors' arguments.
template <typename Policy, typename... Args>
class Registry {
 public:
  template <typename Implementation>
  void add(const std::string& name) {
    factories_[name] = [](Args... args) { return std::make_unique<Implementation>(args...); };
  }

  [[nodiscard]] std::unique_ptr<Policy> make(const std::string& name, Args... args) const {
    return factories_.at(name)(args...);
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> result;
    result.reserve(factories_.size());
    for (const auto& entry : factories_) result.push_back(entry.first);
    return result;
  }

 private:
  std::map<std::string, std::function<std::unique_ptr<Policy>(Args...)>> factories_;
};

}  // namespace warpline
