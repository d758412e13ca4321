#include "symbols/elf/inflate.h"

#include "base/task.h"
#include "base/vector.h"

#include <libdeflate.h>
#include <stdatomic.h>

/* The format cannot do better, so a section that claims more is damaged. */
enum { MAX_RATIO = 1032 };

struct packed_section {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *views[2]; /* some versions of libdw read the one, and some the other */
    const char *packed;
    size_t packed_size, size;
    void *bytes; /* NULL unless it was inflated */
};

/* Two threads take sections from here. They leave libelf alone, which is not safe for that. */
struct inflation {
    VECTOR(struct packed_section) sections;
    atomic_size_t taken;
    struct task helper;
};

static void add_section(struct inflation *inflation, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        compression.ch_type != ELFCOMPRESS_ZLIB)
        return;
    Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (raw && data && raw->d_size >= header_size && compression.ch_size / MAX_RATIO <= raw->d_size)
        vector_push(&inflation->sections,
                    {section, header, .views = {raw, data},
                     .packed = (const char *)raw->d_buf + header_size,
                     .packed_size = raw->d_size - header_size, .size = compression.ch_size});
}

static void inflate_remaining(void *data)
{
    struct inflation *inflation = data;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    for (size_t i; decompressor && (i = inflation->taken++) < inflation->sections.count;) {
        struct packed_section *section = &inflation->sections.items[i];
        AUTO_FREE void *bytes = malloc(section->size);
        if (!bytes)
            continue;
        ask_for_huge_pages(bytes, section->size);
        if (libdeflate_zlib_decompress(decompressor, section->packed, section->packed_size, bytes,
                                       section->size, NULL) == LIBDEFLATE_SUCCESS)
            section->bytes = TAKE(bytes);
    }
    libdeflate_free_decompressor(decompressor);
}

static void show_inflated(struct packed_section *section)
{
    section->header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    gelf_update_shdr(section->section, &section->header);
    for (size_t i = 0; i < ARRAY_LENGTH(section->views); i++) {
        section->views[i]->d_buf = section->bytes;
        section->views[i]->d_size = section->size;
        section->views[i]->d_type = ELF_T_BYTE;
    }
}

struct inflation *inflation_start(Elf *elf)
{
    struct inflation *inflation = must_alloc(1, sizeof(*inflation));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        add_section(inflation, elf, section);
    if (inflation->sections.count)
        task_start(&inflation->helper, inflate_remaining, inflation);
    return inflation;
}

bool inflation_is_running(const struct inflation *inflation)
{
    return inflation->helper.is_running;
}

void inflation_finish(struct inflation *inflation)
{
    if (inflation_is_running(inflation))
        inflate_remaining(inflation);
    task_await(&inflation->helper);
    vector_each (&inflation->sections, section)
        if (section->bytes)
            show_inflated(section);
}

void inflation_destroy(struct inflation *inflation)
{
    if (!inflation)
        return;
    inflation->taken = inflation->sections.count;
    task_await(&inflation->helper);
    vector_each (&inflation->sections, section)
        free(section->bytes);
    vector_deinit(&inflation->sections);
    free(inflation);
}
