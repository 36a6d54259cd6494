/* What `grantfence cc` leaves in a target's folder for the host: {"format", "version", "root"}. */
#ifndef GF_RUNTIME_C_RECORD_H
#define GF_RUNTIME_C_RECORD_H

#define GF_BUILT_FILE "built.json"

#endif
