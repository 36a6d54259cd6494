/* A row for each wire format. */
GF_ROW(lines)
GF_ROW(files)
