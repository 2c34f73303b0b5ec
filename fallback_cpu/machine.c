#include "machine.h"

#include "host/system/system.h"

#include <hwloc.h>
#include <stdbool.h>
#include <stdio.h>

/// Debian's plugins would open X11 and OpenCL, and the x86 component rebinds the calling thread.
static hwloc_topology_t load_topology(bool with_pci) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) return NULL;
    const char *unwanted[] = {"opencl", "gl", "cuda", "nvml", "rsmi", "levelzero", "pci", "x86"};
    for (size_t k = 0; k < sizeof unwanted / sizeof *unwanted; k++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[k]);
    if (with_pci)
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) == 0) return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

static void read_hardware(bk_machine *machine) {
    hwloc_topology_t topology = load_topology(false);
    if (!topology) return;
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    if (usable) {
        hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
        if (hwloc_get_cpubind(topology, usable, HWLOC_CPUBIND_THREAD) != 0)
            hwloc_bitmap_fill(usable);
        hwloc_bitmap_and(usable, usable, allowed);
        if (hwloc_bitmap_weight(usable) > 0)
            machine->threads = (uint32_t)hwloc_bitmap_weight(usable);
        hwloc_bitmap_list_snprintf(machine->cores, sizeof machine->cores, usable);
        hwloc_bitmap_free(usable);
    }
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (model) (void)snprintf(machine->model, sizeof machine->model, "%s", model);
    hwloc_obj_t cache = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L2CACHE, 0);
    if (cache) machine->cache = cache->attr->cache.size;
    machine->memory = hwloc_get_root_obj(topology)->total_memory;
    hwloc_topology_destroy(topology);
}

void bk_machine_probe(bk_machine *machine) {
    *machine = (bk_machine){.model = "CPU", .threads = 1};
    read_hardware(machine);
    if (!BK_HAS_CONTROL_GROUPS) return;
    // hwloc honours a container's set of cores, but neither its CPU quota nor its memory limit.
    const bk_cgroup_limits limits = bk_cgroup_read_limits("");
    machine->threads = (uint32_t)bk_least_limit(machine->threads, limits.cores);
    machine->memory = bk_least_limit(machine->memory, limits.memory);
}

void bk_pci_locality(const uint32_t address[4], char *cores, size_t size) {
    cores[0] = '\0';
    hwloc_topology_t topology = load_topology(true);
    if (!topology) return;
    hwloc_obj_t device =
        hwloc_get_pcidev_by_busid(topology, address[0], address[1], address[2], address[3]);
    hwloc_obj_t parent = device ? hwloc_get_non_io_ancestor_obj(topology, device) : NULL;
    if (parent) hwloc_bitmap_list_snprintf(cores, size, parent->cpuset);
    hwloc_topology_destroy(topology);
}
