/* Loads PTX, and finds its kernels and variables. */
#include "warpline/firmware/internal.h"

/* Copies a name to where the GPU reaches it. */
static enum wl_status stage_name(struct wl_gpu* gpu, const char* name, uint64_t* bus_address, uint32_t* bytes) {
  const size_t length = wl_text_bytes(name);
  if (length >= WL_TEXT_BYTES) return wl_refuse(gpu, WL_OVER_LIMIT, "a name does not fit in WL_TEXT_BYTES: ", name);
  WL_TRY(wl_settle(gpu));
  wl_copy_bytes(gpu->name, name, length);
  *bus_address = wl_bus_address(&gpu->platform, gpu->name);
  *bytes = (uint32_t)length;
  return WL_OK;
}

static bool is_same_text(const char* one, const char* other) {
  for (; *one == *other; ++one, ++other) {
    if (*one == '\0') return true;
  }
  return false;
}

#define UNFOUND UINT64_MAX /* As a variable's address. */

struct loading {
  struct wl_question question;
  struct wl_module* module;
  uint64_t data_bytes;
  struct wl_variable* variables;
  size_t count;
};

static void hear_of_module(struct wl_question* question, const struct wl_piece* piece) {
  struct loading* loading = (struct loading*)question;
  if (piece->head->type == WL_RECORD_MODULE) {
    loading->module->number = piece->head->module.module;
    loading->data_bytes = piece->head->module.data_bytes;
    return;
  }
  char* name = loading->module->gpu->name; /* The GPU has done with it. */
  wl_gather_text(name, piece);
  if (!piece->is_last || piece->head->tail_bytes >= WL_TEXT_BYTES) return;
  for (size_t i = 0; i < loading->count; ++i) {
    if (!is_same_text(loading->variables[i].name, name)) continue;
    loading->variables[i].address = piece->head->variable.offset;
    loading->variables[i].bytes = piece->head->variable.bytes;
  }
}

static enum wl_status place(const struct loading* loading) {
  struct wl_module* module = loading->module;
  for (size_t i = 0; i < loading->count; ++i) {
    if (loading->variables[i].address != UNFOUND) continue;
    return wl_refuse(module->gpu, WL_NOT_FOUND, "the module has no variable ", loading->variables[i].name);
  }
  if (loading->data_bytes == 0) return WL_OK;
  WL_TRY(wl_memory_allocate(module->gpu, loading->data_bytes, &module->data));
  for (size_t i = 0; i < loading->count; ++i) loading->variables[i].address += module->data;
  const struct wl_packet packet = wl_place_packet(module->number, module->data);
  return wl_ask(module->gpu, &packet, NULL);
}

enum wl_status wl_module_load_variables(struct wl_module* module, struct wl_gpu* gpu, const char* name, const char* ptx,
                                        size_t bytes, struct wl_variable* variables, size_t count) {
  struct loading loading;
  wl_clear_bytes(&loading, sizeof loading);
  loading.question.hear = hear_of_module;
  loading.module = module;
  loading.variables = variables;
  loading.count = count;
  module->gpu = gpu;
  module->data = 0;
  for (size_t i = 0; i < count; ++i) variables[i].address = UNFOUND;

  uint64_t staged = 0;
  uint32_t staged_bytes = 0;
  WL_TRY(stage_name(gpu, name, &staged, &staged_bytes));
  const struct wl_packet packet = wl_load_packet(wl_bus_address(&gpu->platform, ptx), bytes, staged, staged_bytes);
  WL_TRY(wl_ask(gpu, &packet, &loading.question));
  const enum wl_status status = place(&loading);
  if (status != WL_OK && status != WL_TIMED_OUT) WL_TRY(wl_module_unload(module));
  return status;
}

enum wl_status wl_module_load(struct wl_module* module, struct wl_gpu* gpu, const char* name, const char* ptx,
                              size_t bytes) {
  return wl_module_load_variables(module, gpu, name, ptx, bytes, NULL, 0);
}

enum wl_status wl_module_unload(const struct wl_module* module) {
  const struct wl_packet packet = wl_unload_packet(module->number);
  WL_TRY(wl_ask(module->gpu, &packet, NULL));
  return module->data == 0 ? WL_OK : wl_memory_free(module->gpu, module->data);
}

struct finding {
  struct wl_question question;
  struct wl_function* function;
  bool has_too_many_parameters;
};

static void hear_of_function(struct wl_question* question, const struct wl_piece* piece) {
  struct finding* finding = (struct finding*)question;
  struct wl_function* function = finding->function;
  finding->has_too_many_parameters = piece->head->tail_bytes > sizeof function->parameters;
  if (finding->has_too_many_parameters) return;
  wl_copy_bytes(&function->info, &piece->head->function, sizeof function->info);
  wl_copy_bytes((char*)function->parameters + piece->offset, piece->data, piece->bytes);
  function->parameter_count = (uint32_t)(piece->head->tail_bytes / sizeof(struct wl_parameter));
}

enum wl_status wl_module_find(const struct wl_module* module, const char* name, struct wl_function* function) {
  struct wl_gpu* gpu = module->gpu;
  struct finding finding;
  wl_clear_bytes(&finding, sizeof finding);
  finding.question.hear = hear_of_function;
  finding.function = function;
  wl_clear_bytes(function, sizeof *function);
  function->info.function = WL_NO_FUNCTION;

  uint64_t staged = 0;
  uint32_t staged_bytes = 0;
  WL_TRY(stage_name(gpu, name, &staged, &staged_bytes));
  const struct wl_packet packet = wl_find_packet(module->number, staged, staged_bytes);
  WL_TRY(wl_ask(gpu, &packet, &finding.question));
  if (finding.has_too_many_parameters) {
    return wl_refuse(gpu, WL_OVER_LIMIT, "there are more than WL_MAX_PARAMETERS parameters to ", name);
  }
  if (function->info.function != WL_NO_FUNCTION) return WL_OK;
  return wl_advise(gpu, wl_refuse(gpu, WL_NOT_FOUND, "the module has no kernel ", name),
                   ". Give the name after .entry, which nvcc mangles unless the kernel is extern \"C\"");
}
