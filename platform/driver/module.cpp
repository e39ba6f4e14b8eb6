#include "warpline/driver/module.h"

#include <algorithm>
#include <utility>

#include "warpline/driver/channel.h"
#include "warpline/driver/memory.h"

namespace warpline::driver {

Module::Module(Channel& channel, Memory& memory, Streams& streams, const Properties& gpu, std::string_view code,
               std::string_view file_name)
    : channel_(channel), streams_(streams), gpu_(gpu) {
  const wl_load_module load{.code = address_of(code.data()),
                            .code_bytes = code.size(),
                            .name = address_of(file_name.data()),
                            .name_bytes = static_cast<std::uint32_t>(file_name.size())};
  std::vector<Record> answers = channel_.ask({.opcode = WL_OP_LOAD_MODULE, .flags = 0, .load_module = load});
  const wl_module_record module = answers.back().head.module;
  answers.pop_back();
  id_ = module.module;

  const Address data = memory.allocate(module.data_bytes, MemoryKind::module_data);
  if (data != 0) channel_.ask({.opcode = WL_OP_PLACE_MODULE, .flags = 0, .place_module = {data, id_}});
  for (const Record& answer : answers) {
    variables_[answer.tail] = {data + answer.head.variable.offset, answer.head.variable.bytes};
  }
}

Function* Module::function(const std::string& name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;

  const wl_find_function find{address_of(name.data()), static_cast<std::uint32_t>(name.size()), id_};
  const Record answer = channel_.ask({.opcode = WL_OP_FIND_FUNCTION, .flags = 0, .find_function = find}).at(0);
  if (answer.head.function.function == WL_NO_FUNCTION) return nullptr;
  std::vector<wl_parameter> parameters(answer.tail.size() / sizeof(wl_parameter));
  std::ranges::copy(answer.tail, reinterpret_cast<char*>(parameters.data()));
  return &functions_.try_emplace(name, streams_, gpu_, name, answer.head.function, std::move(parameters)).first->second;
}

std::optional<Variable> Module::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace warpline::driver
