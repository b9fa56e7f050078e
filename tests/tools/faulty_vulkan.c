/* Stands in for the Vulkan loader, as libvulkan.so.1, and makes the adapter a discrete GPU that goes wrong.
 *
 * REAL_VULKAN      the loader's path
 * LOSE_AT_WAIT     from this wait on, counting from 1, the device is lost
 * DROP_DISPATCH    this dispatch, counting from 1, does nothing, and nothing says so
 * COMPILE_SECONDS  how long each compile takes */

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vulkan/vulkan.h>

static atomic_int waits, dispatches, is_lost;
static PFN_vkGetDeviceProcAddr real_device_function;
static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkWaitSemaphores real_wait;
static PFN_vkQueueSubmit real_submit;
static PFN_vkCmdDispatch real_dispatch;
static PFN_vkCreateComputePipelines real_compile;

static int setting(const char *name) {
    const char *text = getenv(name);
    return text ? atoi(text) : 0;
}

static void properties(VkPhysicalDevice adapter, VkPhysicalDeviceProperties *found) {
    real_properties(adapter, found);
    found->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static VkResult wait(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    VkResult result = is_lost ? VK_SUCCESS : real_wait(device, info, timeout);
    if (++waits == setting("LOSE_AT_WAIT")) {
        is_lost = 1;
    }
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    return is_lost ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, infos, fence);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (++dispatches != setting("DROP_DISPATCH")) {
        real_dispatch(commands, x, y, z);
    }
}

static VkResult compile(VkDevice device, VkPipelineCache cache, uint32_t count, const VkComputePipelineCreateInfo *infos,
                        const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    sleep(setting("COMPILE_SECONDS"));
    return real_compile(device, cache, count, infos, allocator, pipelines);
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction replaced(const char *name, PFN_vkVoidFunction real) {
#define REPLACE(function, ours)                                                                                        \
    if (real && !strcmp(name, #function)) {                                                                            \
        real_##ours = (PFN_##function)real;                                                                            \
        return (PFN_vkVoidFunction)ours;                                                                               \
    }
    REPLACE(vkGetDeviceProcAddr, device_function)
    REPLACE(vkGetPhysicalDeviceProperties, properties)
    REPLACE(vkWaitSemaphores, wait)
    REPLACE(vkQueueSubmit, submit)
    REPLACE(vkCmdDispatch, dispatch)
    REPLACE(vkCreateComputePipelines, compile)
    return real;
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name) {
    return replaced(name, real_device_function(device, name));
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr real = dlsym(dlopen(getenv("REAL_VULKAN"), RTLD_NOW), "vkGetInstanceProcAddr");
    return replaced(name, real(instance, name));
}
