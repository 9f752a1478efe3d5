// What an observer finds while the disk is full.
#include <thread>

#include <gtest/gtest.h>

#include "net/engine/finding_queue.h"
#include "tests/faults/faulty_disk.h"
#include "tests/support/test_service.h"

namespace rollcall {
namespace {

class FindingsOnAFullDisk : public testing::Test {
 protected:
  void find(size_t count) {
    queue.add(std::vector<Draft>(count, Draft{id, events::FilesChanged{}}));
    service.settle();
  }

  // The log reopens on another thread.
  void make_room() {
    disk.mend();
    while (!service.service().committer.admits()) {
      service.tick();
      std::this_thread::sleep_for(Duration(1));
    }
    queue.tick();
    service.settle();
  }

  Json logged(std::string_view type) { return service.events({{"event_type", type}}); }

  FaultyDisk disk;
  TestService service{{.host_name = "here"}, disk.medium()};
  const InstanceId id{service.enroll()};
  FindingQueue queue{service.service().writes};
};

TEST_F(FindingsOnAFullDisk, AreLoggedOnceThereIsRoom) {
  disk.plan(FaultyDisk::Fault::kNoSpace);
  find(1);
  find(2);
  ASSERT_TRUE(disk.has_struck());
  make_room();
  EXPECT_EQ(logged("instance_files_changed").size(), 3U);
  EXPECT_TRUE(logged("log_gap").empty());
}

TEST_F(FindingsOnAFullDisk, AreCountedIfTooManyWait) {
  disk.plan(FaultyDisk::Fault::kNoSpace);
  find(1);
  find(FindingQueue::kMostWaiting + 4);
  make_room();
  ASSERT_EQ(logged("log_gap").size(), 1U);
  EXPECT_EQ(logged("log_gap")[0]["data"],
            json(R"({"reason": "findings_overflow", "lost_events": 5})"));
}

}  // namespace
}  // namespace rollcall
