#include "scan/link/library.h"

#include <string.h>

static const gf_library_model *const tables[GF_SOURCE_LANGUAGES] = {
    [GF_SOURCE_PYTHON] = gf_python_library,
    [GF_SOURCE_C] = gf_c_library,
    [GF_SOURCE_TYPESCRIPT] = gf_typescript_library,
    [GF_SOURCE_TSX] = gf_typescript_library,
};

static void index_table(gf_lexicon *names, gf_arena *arena, const gf_library_model *table)
{
    for (const gf_library_model *model = table; model->paths != NULL; model++) {
        for (const char *at = model->paths; *at != '\0'; at += strspn(at, " ")) {
            size_t size = strcspn(at, " "), start = size;
            while (start > 0 && at[start - 1] != '.' && at[start - 1] != '>')
                start--;
            gf_name *name = gf_lexicon_intern(names, (gf_bytes){at + start, size - start});
            gf_library_entry *entry = gf_arena_alloc(arena, 1, sizeof *entry);
            *entry = (gf_library_entry){table, model, {at, start}, name->library};
            name->library = entry;
            at += size;
        }
    }
}

void gf_library_index(gf_lexicon *names, gf_arena *arena)
{
    index_table(names, arena, gf_python_library);
    index_table(names, arena, gf_c_library);
    index_table(names, arena, gf_typescript_library);
}

const gf_library_entry *gf_library_find(gf_source_language language, gf_bytes prefix,
                                        const gf_name *name)
{
    for (const gf_library_entry *entry = name ? name->library : NULL; entry; entry = entry->next)
        if (entry->table == tables[language] && gf_bytes_equal(entry->prefix, prefix))
            return entry;
    return NULL;
}

gf_opcode gf_library_hint(gf_source_language language, const gf_name *name, bool on_receiver)
{
    const gf_library_entry *entry =
        gf_library_find(language, gf_bytes_of(on_receiver ? "." : ""), name);
    return entry ? entry->model->op : GF_IR_UNKNOWN;
}
