#include "warpline/driver/textures.h"

#include "device_fixture.h"

namespace warpline::driver {
namespace {

using testing::HasSubstr, testing::ThrowsMessage;

constexpr const char* kFetch = R"(
.version 7.0
.target sm_70
.address_size 64
.entry fetch(.param .u64 texture, .param .u64 result) {
  .reg .u32 %colour<4>;
  .reg .u64 %texture, %result;
  ld.param.u64 %texture, [texture];
  ld.param.u64 %result, [result];
  tex.2d.v4.u32.s32 {%colour0, %colour1, %colour2, %colour3}, [%texture, {1, 1}];
  st.global.u32 [%result], %colour0;
  ret;
}
)";

class TextureTest : public DeviceTest {
 protected:
  void SetUp() override {
    start();
    array = device->arrays().create({{}, {2, 2}});
    const std::array<std::uint8_t, 4> texels{1, 2, 3, 4};
    device->transfers().copy(device->arrays().find(array).rows({0, 0, 0}, {2, 2}), {address_of(texels.data()), 2},
                             {2, 2});
    texture = device->textures().create_texture(array, {});
    kernel = device->load(kFetch).function("fetch");
  }

  void fetch() { device->launch(*kernel, {}, texture, number); }

  ArrayId array{};
  Address texture = 0;
  Function* kernel = nullptr;
};

TEST_F(TextureTest, MakingAndDestroyingObjectsDoesNotWaitForKernels) {
  append(1, kDefaultStream, kLong);
  fetch();
  device->textures().destroy(texture, ObjectKind::texture);
  EXPECT_NE(device->textures().create_surface(array), texture);
  EXPECT_TRUE(kernels.empty());
  EXPECT_EQ(digits(), 4);
}

TEST_F(TextureTest, ADestroyedObjectIsANamedFault) {
  device->synchronize();
  device->textures().destroy(texture, ObjectKind::texture);
  fetch();
  EXPECT_THAT([&] { device->synchronize(); }, ThrowsMessage<Error>(HasSubstr("or has been destroyed")));
  EXPECT_THAT(stops, testing::ElementsAre(Status::illegal_address));
}

TEST_F(TextureTest, ADestroyedArrayIsABadHandleAndItsTexelsANamedFault) {
  device->arrays().destroy(array);
  EXPECT_THAT([&] { device->arrays().destroy(array); }, ThrowsMessage<Error>(HasSubstr("no such array")));
  fetch();
  EXPECT_THAT([&] { device->synchronize(); }, ThrowsMessage<Error>(HasSubstr("memory that was freed")));
}

TEST_F(TextureTest, DestroyingGivesAllMemoryBack) {
  const std::uint64_t before = device->memory().free_bytes();
  const MipmapId mipmap = device->arrays().create_mipmap({{}, {100, 37, 5}}, 7);
  const Address object = device->textures().create_texture(mipmap, {});
  EXPECT_LT(device->memory().free_bytes(), before - 100 * 37 * 5);
  device->arrays().destroy(mipmap);
  device->textures().destroy(object, ObjectKind::texture);
  EXPECT_EQ(device->memory().free_bytes(), before);
}

}  // namespace
}  // namespace warpline::driver
