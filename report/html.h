/* A run as one HTML page that needs no other file. */
#ifndef DUET_REPORT_HTML_H
#define DUET_REPORT_HTML_H

#include "cluster/cluster.h"

/* The caller frees the text. */
char *report_html(const struct run *run);

#endif
