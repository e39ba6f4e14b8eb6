#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "warpline/isa/kernel.h"
#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

constexpr std::uint64_t aligned_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// A parsed file: its functions by name, and where its constant and global variables lie.
class ModuleData {
 public:
  ModuleData(std::string_view text, std::string file_name);
  ModuleData(const ModuleData&) = delete;
  ModuleData& operator=(const ModuleData&) = delete;

  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  [[nodiscard]] const std::vector<isa::Variable>& variables() const { return variables_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  void place(const isa::Region& data);

  // These give null if there is none, and a definition rather than a declaration.
  [[nodiscard]] const Function* function(std::string_view name) const;
  [[nodiscard]] const Declaration* variable(std::string_view name) const;

  /// In the variable's own space. Nothing if it is not a constant or global variable defined here.
  [[nodiscard]] std::optional<std::uint64_t> address_of(const Declaration& variable) const;
  /// A value that stands for the function and can be compared, but not called.
  [[nodiscard]] std::uint64_t address_of(const Function& function) const;
  /// The constant variables, which come first in the data.
  [[nodiscard]] isa::Region constant_region() const {
    return {data_.address, constant_bytes_, data_.physical, data_.data};
  }

 private:
  void collect(const Body& body, std::vector<const Declaration*>& declarations);
  [[nodiscard]] std::uint64_t initial_value(const Declaration& variable, const Operand& operand) const;

  std::string text_;
  std::string file_name_;
  SourceFile source_;
  std::unordered_map<std::string_view, const Function*> functions_;
  std::unordered_map<std::string_view, const Declaration*> declarations_;
  std::unordered_map<const Declaration*, std::uint64_t> offsets_;
  std::vector<isa::Variable> variables_;
  std::uint64_t constant_bytes_ = 0;
  std::uint64_t bytes_ = 0;
  isa::Region data_;
};

}  // namespace warpline::ptx
