#include "symbols/elf/inflate.h"

#include "base/cache.h"
#include "base/task.h"
#include "base/vector.h"
#include "symbols/elf/section_name.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <zstd.h>

/* zlib cannot do better, and zstd does not on DWARF. A section that claims more is damaged. */
enum { MAX_RATIO = 1032 };

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which is newer than some builds' headers */

/* A smaller section is inflated as quickly as it is looked up. */
enum { MIN_CACHED_SIZE = 1 << 15 };

struct packed_section {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *views[2]; /* some versions of libdw read the one, and some the other */
    const char *packed;
    size_t packed_size, size;
    enum dwarf_extent extent; /* the least that needs it */
    void *bytes;
    bool is_zstd, is_damaged;
    atomic_bool is_taken;
};

/* Two threads take sections from here. They leave libelf alone, which is not safe for that. */
struct inflation {
    VECTOR(struct packed_section) sections;
    atomic_int wanted; /* an extent, or -1 */
    int finished;      /* likewise */
    bool uses_cache;
    struct task helper;
};

static enum dwarf_extent extent_of(const char *name)
{
    static const char *const details[] = {".debug_line", ".debug_loc", ".debug_loclists",
                                          ".debug_macro"};
    for (size_t i = 0; name && i < ARRAY_LENGTH(details); i++)
        if (same_text(name, details[i]))
            return DWARF_WHOLE;
    return DWARF_FOR_NAMES;
}

static void add_section(struct inflation *inflation, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        (compression.ch_type != ELFCOMPRESS_ZLIB && compression.ch_type != COMPRESSED_BY_ZSTD))
        return;
    Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!raw || !data || raw->d_size < header_size || compression.ch_size / MAX_RATIO > raw->d_size)
        return;
    void *bytes =
        mmap(NULL, compression.ch_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes != MAP_FAILED)
        vector_push(&inflation->sections,
                    {section, header, .views = {raw, data},
                     .packed = (const char *)raw->d_buf + header_size,
                     .packed_size = raw->d_size - header_size, .size = compression.ch_size,
                     .extent = extent_of(elf_section_name(elf, section, &(GElf_Shdr){0})),
                     .bytes = bytes, .is_zstd = compression.ch_type == COMPRESSED_BY_ZSTD});
}

struct inflation *inflation_create(Elf *elf, bool uses_cache)
{
    struct inflation *inflation = must_alloc(1, sizeof(*inflation));
    inflation->wanted = inflation->finished = -1;
    inflation->uses_cache = uses_cache;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        add_section(inflation, elf, section);
    return inflation;
}

static bool inflate_section(const struct packed_section *section)
{
    ask_for_huge_pages(section->bytes, section->size);
    if (section->is_zstd)
        return ZSTD_decompress(section->bytes, section->size, section->packed,
                               section->packed_size) == section->size;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool is_whole = decompressor && libdeflate_zlib_decompress(
                                        decompressor, section->packed, section->packed_size,
                                        section->bytes, section->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return is_whole;
}

/* A zlib stream ends in a checksum of its inflated bytes. */
static bool fits_checksum(const struct packed_section *section)
{
    uint32_t sum = htobe32(libdeflate_adler32(1, section->bytes, section->size));
    return memcmp(section->packed + section->packed_size - sizeof(sum), &sum, sizeof(sum)) == 0;
}

static bool fill_section(const struct packed_section *section, bool uses_cache)
{
    if (!uses_cache || section->is_zstd || section->size < MIN_CACHED_SIZE)
        return inflate_section(section);
    AUTO_FREE char *name = must_format("dwarf-%zu-%08" PRIx32, section->size,
                                       libdeflate_crc32(0, section->packed, section->packed_size));
    if (cache_map(name, section->bytes, section->size) && fits_checksum(section))
        return true;
    if (!inflate_section(section))
        return false;
    cache_store(name, section->bytes, section->size);
    return true;
}

static void inflate_remaining(void *data)
{
    struct inflation *inflation = data;
    vector_each (&inflation->sections, section)
        if ((int)section->extent <= inflation->wanted && !atomic_exchange(&section->is_taken, true))
            section->is_damaged = !fill_section(section, inflation->uses_cache);
}

bool inflation_start(struct inflation *inflation, enum dwarf_extent extent)
{
    if ((int)extent > inflation->wanted) {
        inflation->wanted = (int)extent;
        if (inflation->sections.count && !inflation->helper.is_running) {
            task_await(&inflation->helper);
            task_start(&inflation->helper, inflate_remaining, inflation);
        }
    }
    return inflation->helper.is_running;
}

/* A damaged section becomes an empty one. */
static void show_inflated(struct packed_section *section)
{
    section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(section->section, &section->header);
    for (size_t i = 0; i < ARRAY_LENGTH(section->views); i++) {
        section->views[i]->d_buf = section->bytes;
        section->views[i]->d_size = section->is_damaged ? 0 : section->size;
        section->views[i]->d_type = ELF_T_BYTE;
    }
}

void inflation_finish(struct inflation *inflation, enum dwarf_extent extent)
{
    if ((int)extent <= inflation->finished)
        return;
    inflation_start(inflation, extent);
    inflate_remaining(inflation);
    task_await(&inflation->helper);
    inflation->finished = inflation->wanted;
    vector_each (&inflation->sections, section)
        show_inflated(section);
}

void inflation_destroy(struct inflation *inflation)
{
    if (!inflation)
        return;
    inflation->wanted = -1;
    task_await(&inflation->helper);
    vector_each (&inflation->sections, section)
        munmap(section->bytes, section->size);
    vector_deinit(&inflation->sections);
    free(inflation);
}
