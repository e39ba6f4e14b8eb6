#include "warpline/config/config_changes.h"

#include <utility>

#include "warpline/config/parameter_table.h"

namespace warpline {

std::vector<ConfigChange> config_changes(GpuConfig before, GpuConfig after) {
  const ParameterTable old_values(before);
  const ParameterTable new_values(after);
  std::vector<ConfigChange> changes;
  for (std::size_t i = 0; i < old_values.all().size(); ++i) {
    ConfigChange change{old_values.all()[i].key, value_text(old_values.all()[i]), value_text(new_values.all()[i])};
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace warpline
