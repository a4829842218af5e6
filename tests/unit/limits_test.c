// limits_test.c: container limits, read from folders of sample files.
#include "core/base.h"
#include "os/limits.h"
#include "unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MEMBERSHIP "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"
#define DISK "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define UNIFIED "30 22 0:26 / /cg rw,nosuid shared:4 master:2 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1(root, controllers)                                                                      \
    "31 22 0:27 " root " /cg/" controllers " rw - cgroup cgroup rw," controllers "\n"
#define V1_NO_LIMIT "9223372036854771712\n"

static char root[PATH_MAX];

static int make_root(UNUSED void **state)
{
    snprintf(root, sizeof root, "sample files.XXXXXX");
    return mkdtemp(root) == NULL;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

static int remove_root(UNUSED void **state)
{
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static FILE *create(const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

static void put(const char *name, const char *text)
{
    FILE *file = create(name);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void join(const char *membership, const char *mounts)
{
    put(MEMBERSHIP, membership);
    put(MOUNTS, mounts);
}

#define assert_limits(bytes, cpus)                                                                 \
    do {                                                                                           \
        assert_int_equal(os_read_limits(root).memory_bytes, bytes);                                \
        assert_int_equal(os_read_limits(root).cpu_count, cpus);                                    \
    } while (0)

TEST(missing_files_mean_no_limit)
{
    assert_limits(0, 0);
    put(MEMBERSHIP, "0::/\n");
    assert_limits(0, 0);
    put(MOUNTS, DISK UNIFIED);
    assert_limits(0, 0);
    assert_int_equal(os_read_memory_use(root), 0);
}

TEST(a_container_with_its_own_namespace)
{
    join("0::/\n", DISK UNIFIED);
    put("cg/memory.max", "8589934592\n");
    put("cg/memory.high", "max\n");
    put("cg/cpu.max", "200000 100000\n");
    put("memory.max", "4096\n"); // Above the mount point.
    assert_limits(8 * GB, 2);
    assert_int_equal(os_read_limits(root).memory_soft_bytes, 8 * GB);
}

TEST(max_is_no_limit)
{
    join("0::/a\n", UNIFIED);
    put("cg/a/memory.max", "max\n");
    put("cg/a/memory.current", "1000\n");
    put("cg/a/cpu.max", "max 100000\n");
    assert_limits(0, 0);
    assert_int_equal(os_read_limits(root).memory_soft_bytes, 0);
    assert_int_equal(os_read_memory_use(root), 0);
}

TEST(the_tightest_group_limits_and_is_measured)
{
    join("0::/a/b/c\n", UNIFIED);
    put("cg/a/memory.max", "9000\n");
    put("cg/a/memory.current", "8000\n");
    put("cg/a/cpu.max", "300000 100000\n");
    put("cg/a/b/memory.max", "5000\n");
    put("cg/a/b/memory.current", "4000\n");
    put("cg/a/b/memory.stat", "anon 7\nactive_file 11\ninactive_file_x 13\ninactive_file 300\n");
    put("cg/a/b/c/memory.max", "7000\n");
    put("cg/a/b/c/memory.current", "100\n");
    put("cg/a/b/c/cpu.max", "80000 10000\n");
    put("cg/a/other/memory.max", "10\n");
    assert_limits(5000, 3);
    assert_int_equal(os_read_memory_use(root), 3700);
    put("cg/a/memory.max", "5000\n");
    assert_int_equal(os_read_memory_use(root), 8000);
}

TEST(throttling_is_a_soft_limit)
{
    join("0::/a/b\n", UNIFIED);
    put("cg/a/memory.high", "3000\n");
    put("cg/a/memory.current", "2000\n");
    assert_limits(0, 0);
    assert_int_equal(os_read_limits(root).memory_soft_bytes, 3000);
    assert_int_equal(os_read_memory_use(root), 2000);
    put("cg/a/b/memory.max", "2500\n");
    assert_limits(2500, 0);
    assert_int_equal(os_read_limits(root).memory_soft_bytes, 2500);
}

TEST(use_is_never_negative)
{
    join("0::/\n", UNIFIED);
    put("cg/memory.max", "5000\n");
    assert_int_equal(os_read_memory_use(root), 0);
    put("cg/memory.current", "100\n");
    put("cg/memory.stat", "inactive_file 101\n");
    assert_int_equal(os_read_memory_use(root), 0);
}

TEST(a_quota_is_rounded_up)
{
    static const struct {
        const char *text;
        unsigned count;
    } cases[] = {{"1000 100000\n", 1},
                 {"100000 100000\n", 1},
                 {"100001 100000\n", 2},
                 {"250000 50000\n", 5},
                 {"100000 0\n", 0},
                 {"100000\n", 0},
                 {"", 0},
                 {"17592186044415 1000\n", 0}};
    join("0::/\n", UNIFIED);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        put("cg/cpu.max", cases[i].text);
        assert_limits(0, cases[i].count);
    }
}

TEST(version_1_on_a_hybrid_host)
{
    join("0::/u\n5:cpuset:/s\n4:memory:/m/n\n3:cpu,cpuacct:/c/d\n1:name=systemd:/u\n",
         UNIFIED V1("/", "cpuset") V1("/", "cpuacct,cpu") V1("/", "memory"));
    put("cg/u/memory.max", "10\n");
    put("cg/cpuset/c/d/cpu.cfs_quota_us", "1\n");
    put("cg/memory/memory.limit_in_bytes", V1_NO_LIMIT);
    put("cg/memory/m/n/memory.limit_in_bytes", V1_NO_LIMIT);
    put("cg/memory/m/memory.usage_in_bytes", "4000\n");
    put("cg/memory/m/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    put("cg/cpuacct,cpu/c/d/cpu.cfs_quota_us", "-1\n");
    put("cg/cpuacct,cpu/c/d/cpu.cfs_period_us", "100000\n");
    assert_limits(0, 0);
    put("cg/memory/m/memory.limit_in_bytes", "6000\n");
    put("cg/cpuacct,cpu/c/cpu.cfs_quota_us", "125000\n");
    put("cg/cpuacct,cpu/c/cpu.cfs_period_us", "50000\n");
    assert_limits(6000, 3);
    assert_int_equal(os_read_memory_use(root), 3500);
}

TEST(controllers_may_differ_in_version)
{
    join("4:memory:/m\n0::/u\n", V1("/", "memory") UNIFIED);
    put("cg/memory/m/memory.limit_in_bytes", "6000\n");
    put("cg/u/cpu.max", "400000 100000\n");
    assert_limits(6000, 4);
}

TEST(a_mount_may_show_part_of_a_hierarchy)
{
    join("4:memory:/docker/abc/job\n",
         "31 22 0:27 /docker/ab /other rw - cgroup cgroup rw,memory\n" V1("/docker/abc", "memory"));
    put("otherc/job/memory.limit_in_bytes", "10\n");
    put("cg/memory/memory.limit_in_bytes", "6000\n");
    assert_limits(6000, 0);
    put("cg/memory/job/memory.limit_in_bytes", "5000\n");
    assert_limits(5000, 0);
}

TEST(version_1_tells_of_a_limit_above_the_mount)
{
    join("4:memory:/task/abc\n", V1("/task/abc", "memory"));
    put("cg/memory/memory.limit_in_bytes", V1_NO_LIMIT);
    put("cg/memory/memory.stat", "cache 0\nhierarchical_memory_limit 6000\n");
    assert_limits(6000, 0);
}

TEST(a_hidden_mount_is_passed_over)
{
    join("4:memory:/docker/abc/job\n", V1("/", "memory") V1("/docker/abc", "memory"));
    put("cg/memory/job/memory.limit_in_bytes", "5000\n");
    assert_limits(5000, 0);
}

TEST(the_mount_point_serves_for_a_group_without_a_folder)
{
    join("4:memory:/docker/abc\n", V1("/", "memory"));
    put("cg/memory/memory.limit_in_bytes", "5000\n");
    assert_limits(5000, 0);
}

TEST(a_group_outside_the_namespace_has_no_known_limit)
{
    join("0::/../a\n", UNIFIED);
    put("cg/memory.max", "5000\n");
    put("a/memory.max", "4000\n");
    assert_limits(0, 0);
}

TEST(names_may_hold_odd_characters)
{
    join("0::/my app\\x2d1/a:b - c\n",
         "30 22 0:26 /my\\040app\\134x2d1 /c\\040g\\0111 rw - cgroup2  rw\n");
    put("c g\t1/a:b - c/memory.max", "5000\n");
    assert_limits(5000, 0);
}

TEST(mounts_may_be_many_and_long)
{
    put(MEMBERSHIP, "0::/\n");
    put("cg/memory.max", "5000\n");
    put("wrong/memory.max", "10\n");
    FILE *file = create(MOUNTS);
    for (int i = 0; i < 3000; i++)
        fprintf(file, "%d 22 0:%d / /volumes/%d rw - tmpfs tmpfs rw\n", i + 100, i, i);
    // No piece of a long line may pass for a line.
    for (int width = 1 << 13; width <= 1 << 16; width *= 2)
        fprintf(file, "%-*s30 22 0:26 / /wrong rw - cgroup2 cgroup2 rw\n", width, "overlay");
    fputs(UNIFIED, file);
    assert_int_equal(fclose(file), 0);
    assert_limits(5000, 0);
}

TEST(malformed_lines_are_passed_over)
{
    join("\nnonsense\n1:memory\n0::/\n", "\n - cgroup2 a b\n1 2 3 / /x rw - cgroup2\n" UNIFIED);
    put("cg/memory.max", "5000\n");
    put("cg/memory.high", "99999999999999999999999\n");
    put("cg/cpu.max", "lots\n");
    assert_limits(5000, 0);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(missing_files_mean_no_limit),
        IN_FOLDER(a_container_with_its_own_namespace),
        IN_FOLDER(max_is_no_limit),
        IN_FOLDER(the_tightest_group_limits_and_is_measured),
        IN_FOLDER(throttling_is_a_soft_limit),
        IN_FOLDER(use_is_never_negative),
        IN_FOLDER(a_quota_is_rounded_up),
        IN_FOLDER(version_1_on_a_hybrid_host),
        IN_FOLDER(controllers_may_differ_in_version),
        IN_FOLDER(a_mount_may_show_part_of_a_hierarchy),
        IN_FOLDER(version_1_tells_of_a_limit_above_the_mount),
        IN_FOLDER(a_hidden_mount_is_passed_over),
        IN_FOLDER(the_mount_point_serves_for_a_group_without_a_folder),
        IN_FOLDER(a_group_outside_the_namespace_has_no_known_limit),
        IN_FOLDER(names_may_hold_odd_characters),
        IN_FOLDER(mounts_may_be_many_and_long),
        IN_FOLDER(malformed_lines_are_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
