#include "runtime/tensorflow/DeviceList.h"

#include "runtime/tensorflow/Session.h"

using namespace tfaot::runtime;

static bool isListed(const TF_DeviceList *list, int index, TF_Status &status) {
  return list && index >= 0 && index < list->count
             ? status.succeed()
             : status.fail(tf::Code::InvalidArgument, "the list has no device %d", index);
}

TF_EXPORT TF_DeviceList *TF_SessionListDevices(TF_Session *session, TF_Status *status) {
  return status->made(new TF_DeviceList{{}, session && session->pool.isOnGpu() ? 2 : 1});
}

TF_EXPORT void TF_DeleteDeviceList(TF_DeviceList *list) { delete list; }
TF_EXPORT int TF_DeviceListCount(const TF_DeviceList *list) { return list->count; }

TF_EXPORT const char *TF_DeviceListName(const TF_DeviceList *list, int index, TF_Status *status) {
  if (!isListed(list, index, *status))
    return nullptr;
  return index == 0 ? TF_DeviceList::cpuName : TF_DeviceList::gpuName;
}

TF_EXPORT const char *TF_DeviceListType(const TF_DeviceList *list, int index, TF_Status *status) {
  return !isListed(list, index, *status) ? nullptr : index == 0 ? "CPU" : "GPU";
}

/// TensorFlow reports this for every CPU. Neither it nor tfaot enforces it.
TF_EXPORT int64_t TF_DeviceListMemoryBytes(const TF_DeviceList *list, int index,
                                           TF_Status *status) {
  return isListed(list, index, *status) ? 256 << 20 : -1;
}

TF_EXPORT uint64_t TF_DeviceListIncarnation(const TF_DeviceList *list, int index,
                                            TF_Status *status) {
  return isListed(list, index, *status) ? index + 1 : 0;
}
