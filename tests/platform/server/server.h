#include <stddef.h>

#include "config.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct request {
#ifdef IN_SERVER
    int granted;
#endif
    const char *tool;
} request;

extern int plugins_loaded;
int server_allows(const request *asked);
void tally(const int *amounts, size_t count);
/* Each plugin has its own. */
int plugin_allows(int granted);

#ifdef __cplusplus
}
#endif
