#include "api/spec_pool.h"

#include <gtest/gtest.h>

namespace berth::api {
namespace {

Pod ReplicaOf(const std::string& controller, int64_t priority) {
  return {.meta = {.controller = OwnerReference{.uid = controller}},
          .spec = Pod::Spec{.priority = priority}};
}

TEST(SpecPool, ReplicasShareOneSpecUntilOneOfThemIsEdited) {
  SpecPool pool;
  Pod first = ReplicaOf("web", 1);
  Pod other = ReplicaOf("db", 2);
  Pod second = ReplicaOf("web", 1);
  for (Pod* it : {&first, &other, &second}) pool.Share(*it);
  EXPECT_EQ(&*first.spec, &*second.spec);

  second.spec.Edit().priority = 3;
  Pod third = ReplicaOf("web", 1);
  pool.Share(third);
  EXPECT_EQ(first.spec->priority, 1);
  EXPECT_EQ(second.spec->priority, 3);
  EXPECT_EQ(&*third.spec, &*first.spec);
}

TEST(SpecPool, AReplicaThatDiffersKeepsItsOwn) {
  SpecPool pool;
  Pod first = ReplicaOf("web", 1);
  Pod second = ReplicaOf("web", 2);
  for (Pod* it : {&first, &second}) pool.Share(*it);
  EXPECT_EQ(first.spec->priority, 1);
  EXPECT_EQ(second.spec->priority, 2);
}

}  // namespace
}  // namespace berth::api
