#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "warpline/driver/operation.h"

namespace warpline::driver {

class HostThreads;

/// Something of the program's that graphs keep alive. Its destructor runs on a host thread when the last owner goes.
class UserObject {
 public:
  UserObject(HostThreads& threads, HostCall destructor) : threads_(threads), destructor_(destructor) {}
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;
  ~UserObject();

 private:
  HostThreads& threads_;
  HostCall destructor_;
};

/// The counted references of one owner: the program, or a graph.
class References {
 public:
  void add(UserObjectId id, std::shared_ptr<UserObject> object, std::uint64_t count);
  /// Throws if the owner has fewer.
  void remove(UserObjectId id, std::uint64_t count);
  [[nodiscard]] bool empty() const { return held_.empty(); }

 private:
  struct Held {
    std::shared_ptr<UserObject> object;
    std::uint64_t count = 0;
  };

  std::map<UserObjectId, Held> held_;
};

class UserObjects {
 public:
  explicit UserObjects(HostThreads& threads) : threads_(threads) {}

  /// The program owns the first references.
  [[nodiscard]] UserObjectId create(HostCall destructor, std::uint64_t count);
  [[nodiscard]] References& of_program() { return of_program_; }
  /// Adds references to an object that somebody still owns.
  void retain(UserObjectId id, References& owner, std::uint64_t count);

 private:
  HostThreads& threads_;
  std::map<UserObjectId, std::weak_ptr<UserObject>> all_;
  std::uint64_t last_ = 0;
  References of_program_;
};

}  // namespace warpline::driver
