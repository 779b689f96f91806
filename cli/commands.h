/* The commands, one in each file. With an error set, the status is ignored. */
#ifndef DUET_CLI_COMMANDS_H
#define DUET_CLI_COMMANDS_H

#include "cli/options.h"

enum status command_run(const struct options *options, GError **error);
enum status command_api(const struct options *options, GError **error);
enum status command_init(const struct options *options, GError **error);
enum status command_list(const struct options *options, GError **error);
enum status command_show(const struct options *options, GError **error);
enum status command_replay(const struct options *options, GError **error);
enum status command_mark(const struct options *options, GError **error);
enum status command_bench(const struct options *options, GError **error);
enum status command_merge(const struct options *options, GError **error);
enum status command_explain(const struct options *options, GError **error);
enum status command_verify(const struct options *options, GError **error);
enum status command_record(const struct options *options, GError **error);
enum status command_reduce(const struct options *options, GError **error);

#endif
