#include "api/device_resource.h"

namespace berth::api {

Resources WithoutDevices(const Resources& resources) {
  Resources others;
  for (const auto& [name, amount] : resources) {
    if (!IsADeviceResource(name)) others.Set(name, amount);
  }
  return others;
}

}  // namespace berth::api
