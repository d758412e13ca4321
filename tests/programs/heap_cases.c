/*
 * Short cases for the allocation tracker, which argv[1] chooses. In each, `touch` works on blocks
 * from the line whose comment is the case's name, and `touch_unnamed` on memory that is no block.
 */
#define _GNU_SOURCE
#include "hammer.h"

#include <alloca.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1 << 20 };

/* A block has no name in the ticks of its birth and its death. */
static void let_ticks_pass(void)
{
    usleep(20000);
}

__attribute__((noipa)) static void touch(void *at)
{
    let_ticks_pass();
    HAMMER(*(long *)at);
}

__attribute__((noipa)) static void touch_unnamed(void *at)
{
    HAMMER(*(long *)at);
}

__attribute__((noipa)) static void *kept(void *block)
{
    if (!block)
        exit(3);
    return block;
}

__attribute__((noipa)) static void *make_block(void)
{
    return kept(malloc(48)); /* survivor */
}

static int survivor(void)
{
    void *lasting = NULL;
    for (int i = 0; i < 400000; i++) {
        void *block = make_block();
        if (i == 300000)
            lasting = block;
        else
            free(block);
    }
    touch(lasting);
    return 0;
}

/* More blocks than the tracker notes at any speed. */
enum { FLOOD = 12000000 };

__attribute__((noipa)) static void *make_drop(void)
{
    return kept(malloc(48)); /* drop */
}

/* A block that lasts takes the place of those that are skipped. */
static int flood(void)
{
    for (int i = 0; i < FLOOD; i++)
        free(make_drop());
    touch(kept(malloc(48))); /* flood */
    return 0;
}

/* A block that may be skipped lies where another line has one just before and just after. */
static int interloper(void)
{
    for (int i = 0; i < FLOOD + 4; i++) {
        if (i >= FLOOD)
            free(make_block());
        void *drop = make_drop();
        if (i >= FLOOD)
            touch_unnamed(drop);
        free(drop);
    }
    return !make_block();
}

static int hoard(void)
{
    void *block = NULL;
    for (int i = 0; i < FLOOD; i++)
        block = kept(malloc(8)); /* hoard */
    touch(block);
    return 0;
}

static int sizes(void)
{
    static const size_t all[] = {8, 2040, 2048, 128 << 10, 8 * MB, 600 * MB};
    for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++) {
        char *block = kept(malloc(all[i])); /* sizes */
        touch(block + all[i] - 8);
    }
    return 0;
}

static int use_and_remap(char *block)
{
    char *page = block + 4096 - (size_t)block % 4096;
    touch(page);
    free(kept(block));
    if (mmap(page, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != page)
        return 1;
    touch_unnamed(page);
    return 0;
}

/* The block lives on when realloc fails. */
static int refused(void)
{
    char *block = kept(malloc(MB)); /* refused */
    if (realloc(kept(block), PTRDIFF_MAX))
        return 1;
    return use_and_remap(block);
}

static int remapped(void)
{
    return use_and_remap(kept(malloc(MB))); /* remapped */
}

/* No handler of fork runs, and the child's blocks must not pass for the parent's. */
static int bare_fork(void)
{
    void *block = kept(malloc(48)); /* bare_fork */
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        free(block);
        _exit(make_block() != block);
    }
    int status;
    wait(&status);
    touch(block);
    return status != 0;
}

static void *fill(long bytes)
{
    void *block = NULL;
    for (; bytes > 0; bytes -= 1024)
        block = kept(malloc(1000)); /* spread */
    return block;
}

/* The shadow grows many times, and a child inherits all of it. */
static int spread(void)
{
    void *last = fill(24L * MB);
    if (fork() == 0)
        touch(last);
    wait(NULL);
    return 0;
}

/* Its name makes it the standard library's, and its caller has no fixed place on the stack. */
__attribute__((noipa)) static void *library_function(size_t room) __asm__("_ZNSt8variableE");

static int with_alloca(void)
{
    void *block = NULL;
    for (size_t room = 16; room < 600; room += 16)
        block = library_function(room); /* alloca */
    touch(block);
    return 0;
}

static int large_heap(void)
{
    touch(fill(48L * MB));
    return 0;
}

static int most_of_the_limit(void)
{
    touch(make_block());
    return !kept(malloc(1800L * 1000 * 1000));
}

/* Prints how much memory is locked, in kB. */
static int locked(void)
{
    void *block = make_block();
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        return 1;
    touch(block);
    FILE *status = kept(fopen("/proc/self/status", "r"));
    for (char line[256]; fgets(line, sizeof(line), status);)
        if (strncmp(line, "VmLck:", 6) == 0)
            fputs(line, stderr);
    return fclose(status);
}

static int overflow(void)
{
    char *block = make_block();
    touch(block);
    return ((volatile char *)block)[48];
}

/* Prints where in its page a block lies. */
static int placed(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, kept, &thread) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    return fprintf(stderr, "at %zu\n", (size_t)make_block() % 4096) < 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {{"survivor", survivor},
                 {"flood", flood},
                 {"interloper", interloper},
                 {"hoard", hoard},
                 {"sizes", sizes},
                 {"refused", refused},
                 {"remapped", remapped},
                 {"bare_fork", bare_fork},
                 {"spread", spread},
                 {"alloca", with_alloca},
                 {"locked", locked},
                 {"placed", placed},
                 {"large_heap", large_heap},
                 {"overflow", overflow},
                 {"most_of_the_limit", most_of_the_limit}};
    for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    return 2;
}

#ifdef OWN_MALLOC
void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    return __libc_malloc(size);
}
#endif

#line 1 "/usr/include/variable.h"
static void *library_function(size_t room)
{
    kept(alloca(room));
    return kept(malloc(48));
}
