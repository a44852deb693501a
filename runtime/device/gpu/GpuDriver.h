// Makes a Driver of a vendor's API, discovery and device.

#pragma once

#include "runtime/device/Selection.h"
#include "runtime/device/gpu/Binaries.h"

namespace tfaot::runtime {

/// `Api` has `load`, and `Info` has `description` and `isCpu`. Their namespace has
/// `discoverDevices`, which fails rather than find none, and `chooseBinary`, which gives the binary
/// to try first or says why there is none. `Gpu` has `open`.
template <typename Api, typename Info, typename Gpu, const Driver &Self>
struct GpuDriver {
  static bool find(const tfaot_program &program, Array<Candidate> &candidates) {
    Api api;
    Array<Info> devices;
    Error problem;
    auto explain = [&](const char *reason, bool isAbsent) {
      Candidate none{.isAbsent = isAbsent};
      none.name.assign("%s", Self.kind);
      none.problem.assign("%s", reason);
      return candidates.push(none);
    };
    if (!api.load(problem) || !discoverDevices(api, devices, problem))
      return explain(problem.data(), !api.isInstalled);
    const manifest::Manifest &manifest = *manifest::GetManifest(program.manifest);
    for (size_t index = 0; index < devices.size(); ++index) {
      Candidate candidate{.driver = &Self,
                          .index = index,
                          .description = devices[index].description,
                          .passedOver = reasonToPassOver(manifest, devices[index].isCpu)};
      candidate.name.assign("%s:%zu", Self.kind, index);
      if (const manifest::GpuBinary *binary = chooseBinary(manifest, devices[index], problem))
        candidate.binary = nameBinary(*binary);
      else
        candidate.problem.assign("%s", problem.data());
      if (!candidates.push(candidate))
        return false;
    }
    return api.hiddenCards.empty() || explain(api.hiddenCards.data(), /*isAbsent=*/true);
  }

  static std::unique_ptr<Device> open(const tfaot_program &program, size_t index,
                                      const HostResources &resources, Error &error) {
    Api api;
    Array<Info> devices;
    if (!api.load(error) || !discoverDevices(api, devices, error))
      return nullptr;
    if (index >= devices.size()) {
      error.fail(TFAOT_ERROR_DEVICE, "its driver no longer lists it");
      return nullptr;
    }
    auto device =
        std::make_unique<Gpu>(*manifest::GetManifest(program.manifest), api, devices[index], error);
    if (!(device ? device->open() : error.outOfMemory()))
      return nullptr;
    return device;
  }
};

} // namespace tfaot::runtime
