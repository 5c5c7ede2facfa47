//===- GpuTest.cpp - Launches, against the mock driver --------------------===//

#include "MockCuda.h"
#include "Runtime/Fixtures.h"
#include "tile-c/Runtime.h"
#include "tile/Runtime/GpuKernel.h"

#include <thread>

using namespace tile;
using namespace std::chrono_literals;

static CompiledKernel getCode() {
  std::string ptx = ".entry k(";
  for (int i = 0; i < 14; ++i)
    ptx += ".param .u64 memref, ";
  ptx += ".param .u32 n, .param .align 64 .b8 map[128])";
  return {getManifest(), ptx, "\177ELF" + ptx};
}

namespace {
struct GpuLaunch : testing::Test {
  GpuLaunch() {
    mock = {};
    cuCtxSetCurrent(nullptr);
  }
  ~GpuLaunch() override {
    EXPECT_EQ(mock.numModules, 0);
    EXPECT_TRUE(mock.allocations.empty());
  }

  static Gpu getGpu() { return cantFail(Gpu::getCurrent()); }
  auto load() { return GpuKernel::load(getGpu(), code); }

  MockCuda &mock = getMockCuda();
  CompiledKernel code = getCode();
  std::vector<Argument> arguments = getArguments();
};
} // namespace

TEST_F(GpuLaunch, PassesWhatTheManifestSays) {
  auto kernel = cantFail(load());
  EXPECT_NO_ERROR(kernel->launch(arguments, {4, 3, 2}, toPointer(0x55)));
  ASSERT_EQ(mock.launches.size(), 1u);
  const MockCuda::Launch &launch = mock.launches[0];
  EXPECT_EQ(launch.grid, (std::vector<unsigned>{4, 3, 2}));
  EXPECT_EQ(launch.block, (std::vector<unsigned>{128, 1, 1}));
  EXPECT_EQ(launch.sharedBytes, 65536u);
  EXPECT_EQ(launch.stream, toPointer(0x55));
  EXPECT_TRUE(
      llvm::equal(launch.scalars, flattenArguments(code.manifest, arguments)));

  const MockCuda::TensorMap &map = launch.tensorMaps.at(0);
  EXPECT_EQ(map.base, toPointer(0x10010));
  EXPECT_EQ((std::vector<uint64_t>{map.rank, map.sizes[0], map.sizes[1],
                                   map.strides[0], map.box[0], map.box[1],
                                   map.elementStrides[1]}),
            (std::vector<uint64_t>{2, 100, 20, 208, 64, 16, 2}));
  // The driver's UINT16, SWIZZLE_128B and L2_128B.
  EXPECT_EQ((std::vector<int>{map.type, map.swizzle, map.promotion}),
            (std::vector<int>{1, 3, 2}));
}

TEST_F(GpuLaunch, CachesTensorMapsAndZeroesUnusedOnes) {
  auto kernel = cantFail(load());
  auto launchAt = [&](int step) {
    arguments[0].offset = 8 * step;
    EXPECT_NO_ERROR(kernel->launch(arguments, {1, 1, 1}));
    EXPECT_EQ(mock.launches.back().tensorMaps[0].base,
              toPointer(0x10000 + 16 * step));
  };
  for (int i = 0; i < 9; ++i)
    launchAt(i % 3);
  EXPECT_EQ(mock.numEncodings, 3);
  for (int i = 0; i < 300; ++i)
    launchAt(i * i % 101);

  arguments[2].scalar = 0;
  EXPECT_NO_ERROR(kernel->launch(arguments, {1, 1, 1}));
  EXPECT_EQ(mock.launches.back().tensorMaps[0].base, nullptr);
}

TEST_F(GpuLaunch, LaunchesNeitherEmptyGridsNorBadArguments) {
  auto kernel = cantFail(load());
  EXPECT_NO_ERROR(kernel->launch(arguments, {4, 0, 1}));
  arguments[2].scalar = 1;
  EXPECT_ERROR(kernel->launch(arguments, {1, 1, 1}), "tile.multiple_of");
  EXPECT_TRUE(mock.launches.empty());
}

TEST_F(GpuLaunch, PrefersTheCubinAndFallsBackToPtx) {
  EXPECT_NO_ERROR(load().takeError());
  EXPECT_EQ(mock.loadedImages, std::vector{code.cubin});
  // What a driver says of a cubin for another GPU, or of a newer toolkit.
  for (int refusal : {200, 209, 222, 300}) {
    mock.cubinResult = refusal;
    mock.loadedImages.clear();
    EXPECT_NO_ERROR(load().takeError());
    EXPECT_EQ(mock.loadedImages, std::vector{code.ptx});
  }
  mock.cubinResult = 2;
  EXPECT_ERROR(load().takeError(), "cannot load @k: the driver's words "
                                   "(CUDA_ERROR_MOCK, 2); use smaller arrays");
  code.cubin.clear();
  code.manifest.name = "other";
  EXPECT_ERROR(load().takeError(), "cannot find @other");
  code.ptx = "nonsense";
  EXPECT_ERROR(load().takeError(), "\nline 1: no entry");
}

TEST_F(GpuLaunch, SkipsTheCubinOfAnOlderGeneration) {
  code.manifest.target = "sm_80";
  EXPECT_NO_ERROR(load().takeError());
  EXPECT_EQ(mock.loadedImages, std::vector{code.ptx});
}

TEST_F(GpuLaunch, RefusesCodeThatTheGpuCannotRun) {
  mock.computeCapability = 100;
  EXPECT_ERROR(load().takeError(),
               "for sm_90a, but Mock GPU has compute capability 10.0");
  code.manifest.target = "sm_89";
  EXPECT_NO_ERROR(load().takeError());
  code.manifest.sharedBytes = 232449;
  EXPECT_ERROR(load().takeError(), "needs 232449 bytes of shared memory");
  mock.computeCapability = 86;
  EXPECT_ERROR(load().takeError(), "compute capability 8.6");
}

TEST_F(GpuLaunch, StaysInTheContextThatLoadedIt) {
  cuCtxSetCurrent(toPointer(1));
  auto kernel = cantFail(load());
  std::thread([&] {
    EXPECT_NO_ERROR(kernel->launch(arguments, {1, 1, 1}));
  }).join();
  cuCtxSetCurrent(toPointer(2));
  EXPECT_ERROR(kernel->launch(arguments, {1, 1, 1}), "another CUDA context");
  cuCtxSetCurrent(nullptr);
}

TEST_F(GpuLaunch, CopiesBothWaysAndReportsFaults) {
  Gpu gpu = getGpu();
  std::vector<uint8_t> received(2);
  DeviceBuffer buffer = cantFail(DeviceBuffer::allocate(gpu, 4));
  EXPECT_NO_ERROR(buffer.upload(1, {5, 6, 7}));
  EXPECT_NO_ERROR(buffer.download(2, received));
  EXPECT_EQ(received, (std::vector<uint8_t>{6, 7}));

  EXPECT_NO_ERROR(cantFail(load())->launch(arguments, {1, 1, 1}));
  EXPECT_NO_ERROR(gpu.synchronize(1s));
  mock.fault = 700;
  EXPECT_ERROR(gpu.synchronize(1s), "tile-run --device sim");
}

TEST_F(GpuLaunch, GivesUpOnAKernelThatHangs) {
  auto hang = [&] {
    {
      auto kernel = cantFail(load());
      mock.fault = 600;
      cantFail(kernel->launch(arguments, {1, 1, 1}));
      llvm::errs() << toString(getGpu().synchronize(1ms));
    }
    std::_Exit(errorToBool(getGpu().synchronize(0s)));
  };
  EXPECT_EXIT(hang(), testing::ExitedWithCode(1), "not finished after 0.001 s");
}

TEST_F(GpuLaunch, WorksThroughTheCInterface) {
  std::string bundle;
  llvm::raw_string_ostream os(bundle);
  code.writeBundle(os);
  TileKernel *kernel = tileKernelLoad(bundle.data(), bundle.size());
  ASSERT_TRUE(kernel) << tileGetLastError();
  EXPECT_TRUE(contains(tileKernelGetManifest(kernel), "\"threads\":128"));

  std::vector<TileArgument> list;
  for (const Argument &a : arguments)
    list.push_back({a.scalar, a.data, a.offset, a.sizes.size(), a.sizes.data(),
                    a.strides.data()});
  int64_t grid[] = {2, 1, 1};
  EXPECT_EQ(tileKernelLaunch(kernel, list.data(), 3, grid, nullptr), 0);
  EXPECT_TRUE(llvm::equal(mock.launches.at(0).scalars,
                          flattenArguments(code.manifest, arguments)));

  EXPECT_EQ(tileKernelLaunch(kernel, list.data(), 2, grid, nullptr), 1);
  EXPECT_STREQ(tileGetLastError(), "@k takes 3 arguments, got 2");
  list[1].strides = nullptr;
  EXPECT_EQ(tileKernelLaunch(kernel, list.data(), 3, grid, nullptr), 1);
  EXPECT_EQ(tileKernelLaunch(nullptr, list.data(), 3, grid, nullptr), 1);
  tileKernelDestroy(kernel);

  EXPECT_FALSE(tileKernelLoad("text", 4));
  EXPECT_TRUE(contains(tileGetLastError(), "not a kernel bundle"));
  EXPECT_FALSE(tileKernelLoadFile("no such file"));
  EXPECT_TRUE(contains(tileGetLastError(), "cannot read 'no such file'"));
}
