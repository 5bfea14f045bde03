/* Changes to files that are undone if the transaction is, even after a crash: a table of the resource
 * "files". Paths are absolute. Missing folders are made. A change shows at once, and nothing is
 * replaced unless `replace` is set. Any thread. */
#ifndef WEIR_ABI_FILES_H
#define WEIR_ABI_FILES_H

#include <weir/abi/base.h>

/* Enough to tell whether a file has changed. */
typedef struct weir_file_stamp {
  uint64_t inode;
  uint64_t size;
  int64_t modified_ns;
} weir_file_stamp;

#define WEIR_FILES_TABLE "weir.files/1"
typedef struct weir_files_table {
  uint64_t size;
  /* A new, empty file on the destination's file system. It is removed unless it is placed. */
  weir_status (*stage)(void* instance, weir_context* context, weir_str destination,
                       const weir_text_sink* staged, const weir_report* report);
  /* Gives staged files their names. Many at once share their flushes. */
  weir_status (*place)(void* instance, weir_context* context, const weir_str* staged,
                       const weir_str* destinations, uint64_t count, int32_t replace,
                       const weir_report* report);
  /* Adds the staged lines to a text file, or makes it. The first `header_size` bytes are left out unless
   * the file is empty, and a last line that has no end gets one. Others wait until the transaction ends. */
  weir_status (*append)(void* instance, weir_context* context, weir_str staged, uint64_t header_size,
                        weir_str destination, const weir_report* report);
  /* A file, a link, or a folder with all in it. `replace` never replaces a folder. */
  weir_status (*move)(void* instance, weir_context* context, weir_str source, weir_str destination,
                      int32_t replace, const weir_report* report);
  /* Files, links, or folders with all in them. */
  weir_status (*remove)(void* instance, weir_context* context, const weir_str* paths, uint64_t count,
                        const weir_report* report);
  weir_status (*make_folder)(void* instance, weir_context* context, weir_str path, const weir_report* report);
  /* The transaction has loaded this file, and fails if it moves or removes a changed one. */
  weir_status (*note_read)(void* instance, weir_context* context, weir_str path, const weir_file_stamp* stamp,
                           const weir_report* report);
  /* A move of this file was skipped. Fails if the transaction has loaded it: it would be loaded again. */
  weir_status (*note_skipped)(void* instance, weir_context* context, weir_str path,
                              const weir_report* report);
  /* Settles what dead runs left in a folder. Call it before listing one, and skip its .weir. */
  weir_status (*recover_folder)(void* instance, weir_context* context, weir_str folder,
                                const weir_report* report);
  /* Removes a folder, and fails if anything is in it but its .weir. */
  weir_status (*remove_empty_folder)(void* instance, weir_context* context, weir_str path,
                                     const weir_report* report);
  /* As chmod counts them. A link is followed. */
  weir_status (*set_permissions)(void* instance, weir_context* context, weir_str path, uint32_t permissions,
                                 const weir_report* report);
  /* These files are about to be moved or removed together. Fails if the transaction has loaded one, and
   * not another of the same folder and extension: that one would never be loaded. */
  weir_status (*note_swept)(void* instance, weir_context* context, const weir_str* paths, uint64_t count,
                            const weir_report* report);
  /* The transaction goes by this list of a folder's files that fit a pattern, and fails if it sweeps another.
   */
  weir_status (*note_listed)(void* instance, weir_context* context, weir_str folder, weir_str pattern,
                             const weir_str* paths, uint64_t count, const weir_report* report);
  /* Takes this run's .weir folders away, unless a transaction needs them. Any task may call it. */
  weir_status (*tidy)(void* instance, weir_context* context, const weir_report* report);
} weir_files_table;

#endif
