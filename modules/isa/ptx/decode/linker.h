#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

inline bool is_definition(const Function& function) { return function.body.has_value(); }
inline bool is_definition(const Declaration& variable) { return variable.linkage != Linkage::external; }

/// Resolves the names of functions, or of variables, across the units of a module.
template <typename Entity>
class Linker {
 public:
  /// Throws isa::CodeError.
  Linker(const std::vector<Entity>& entities, std::size_t units, const std::string& file_name) : by_unit_(units) {
    const auto choose = [&](const Entity*& known, const Entity& entity) {
      if (known != nullptr && strength(*known) == kStrong && strength(entity) == kStrong) {
        throw_code_error(file_name, entity.line, "'" + std::string(entity.name) + "' is defined twice");
      }
      if (known == nullptr || strength(entity) > strength(*known)) known = &entity;
    };
    for (const Entity& entity : entities) {
      choose(by_unit_[entity.unit][entity.name], entity);
      if (entity.linkage != Linkage::file) choose(shared_[entity.name], entity);
    }
  }

  /// Makes `name` mean what `original` does.
  void alias(unsigned unit, std::string_view name, std::string_view original) {
    const Entity* const declared = find(unit, name);
    const Entity* const meant = find(unit, original);
    if (declared == nullptr || meant == nullptr || is_definition(*declared)) return;
    by_unit_[unit][name] = meant;
    if (declared->linkage != Linkage::file) shared_[name] = meant;
  }

  [[nodiscard]] const Entity* find(unsigned unit, std::string_view name) const {
    const auto own = by_unit_[unit].find(name);
    if (own == by_unit_[unit].end()) return nullptr;
    const Entity* const entity = own->second;
    if (entity->linkage == Linkage::file) return entity;
    // Each `extern __shared__` array is the launch's own memory, and keeps its own alignment.
    const Entity* const linked = shared_.at(entity->name);
    return is_definition(*linked) ? linked : entity;
  }

 private:
  static constexpr int kStrong = 2;
  static int strength(const Entity& entity) {
    if (!is_definition(entity)) return 0;
    return entity.linkage == Linkage::weak ? 1 : kStrong;
  }

  using Names = std::unordered_map<std::string_view, const Entity*>;
  std::vector<Names> by_unit_;
  Names shared_;
};

}  // namespace warpline::ptx
