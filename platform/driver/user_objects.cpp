#include "warpline/driver/user_objects.h"

#include <utility>

#include "warpline/driver/host_threads.h"

namespace warpline::driver {

UserObject::~UserObject() {
  if (HostThreads::is_current()) {
    destructor_.function(destructor_.data);
  } else {
    threads_.run([destructor = destructor_] { destructor.function(destructor.data); });
  }
}

void References::add(UserObjectId id, std::shared_ptr<UserObject> object, std::uint64_t count) {
  check(count != 0, "no references were asked for");
  held_.try_emplace(id, Held{std::move(object)}).first->second.count += count;
}

void References::remove(UserObjectId id, std::uint64_t count) {
  const auto held = held_.find(id);
  check(count != 0 && held != held_.end() && count <= held->second.count, "the owner has no such references");
  held->second.count -= count;
  if (held->second.count == 0) held_.erase(held);
}

UserObjectId UserObjects::create(HostCall destructor, std::uint64_t count) {
  check(destructor.function != nullptr && count != 0, "an object needs a destructor and a reference");
  const auto object = std::make_shared<UserObject>(threads_, destructor);
  const UserObjectId id{++last_};
  all_[id] = object;
  of_program_.add(id, object, count);
  return id;
}

void UserObjects::retain(UserObjectId id, References& owner, std::uint64_t count) {
  const auto known = all_.find(id);
  std::shared_ptr<UserObject> object = known == all_.end() ? nullptr : known->second.lock();
  check(object != nullptr, "there is no such object");
  owner.add(id, std::move(object), count);
}

}  // namespace warpline::driver
