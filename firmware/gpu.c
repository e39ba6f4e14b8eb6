/* Opens the GPU, hears its records and waits for it. */
#include "warpline/firmware/internal.h"

#define OWN_SIGNAL ((uint64_t)1 << 63)    /* The bits below it count the stream's packets. */
#define FIRST_ADDRESS ((uint64_t)1 << 41) /* Far from any small number that a kernel might mistake for a pointer. */

static size_t append_text(char* text, size_t at, const char* data, size_t bytes) {
  if (at >= WL_TEXT_BYTES) return at;
  if (bytes > WL_TEXT_BYTES - 1 - at) bytes = WL_TEXT_BYTES - 1 - at;
  wl_copy_bytes(text + at, data, bytes);
  text[at + bytes] = '\0';
  return at + bytes;
}

void wl_gather_text(char* text, const struct wl_piece* piece) {
  append_text(text, piece->offset, piece->data, piece->bytes);
}

enum wl_status wl_refuse(struct wl_gpu* gpu, enum wl_status status, const char* reason, const char* subject) {
  if (gpu->fault != WL_FAULT_NONE) return WL_FAULTED; /* Its message matters more. */
  const size_t end = append_text(gpu->message, 0, reason, wl_text_bytes(reason));
  if (subject) append_text(gpu->message, end, subject, wl_text_bytes(subject));
  return status;
}

enum wl_status wl_advise(struct wl_gpu* gpu, enum wl_status status, const char* advice) {
  if (status != WL_FAULTED) append_text(gpu->message, wl_text_bytes(gpu->message), advice, wl_text_bytes(advice));
  return status;
}

enum wl_status wl_gpu_open(struct wl_gpu* gpu, const struct wl_platform* platform) {
  wl_copy_bytes(&gpu->platform, platform, sizeof *platform);
  gpu->resets = 0;
  return wl_gpu_reset(gpu);
}

enum wl_status wl_gpu_reset(struct wl_gpu* gpu) {
  const struct wl_platform* platform = &gpu->platform;
  gpu->fault = WL_FAULT_NONE;
  gpu->message[0] = '\0';
  gpu->time_ns = 0;
  gpu->resets += 1;
  gpu->streams = 1;
  gpu->awaited = NULL;
  gpu->question = NULL;
  gpu->next_address = FIRST_ADDRESS;
  gpu->allocation_count = 0;
  if (wl_probe(platform, &gpu->properties) != WL_OK) {
    return wl_refuse(gpu, WL_NO_DEVICE,
                     "the registers are not those of a GPU that this driver knows. "
                     "Does the bus subtract their base address? The GPU's own start at 0",
                     NULL);
  }

  wl_write(platform, WL_REG_RESET, 1);
  if (gpu->properties.shares_memory) {
    if (platform->carve_out_bytes >> 20 < gpu->properties.memory_mib) {
      return wl_refuse(gpu, WL_BAD_ARGUMENT, "the GPU shares memory, and needs a carve-out of memory.size_mib", NULL);
    }
    wl_write_pair(platform, WL_REG_MEMORY_BASE_LOW, platform->carve_out);
  }
  wl_records_open(&gpu->records, platform, gpu->record_slots, WL_RECORD_SLOTS);
  wl_packets_open(&gpu->control, platform, 0, gpu->control_slots, sizeof gpu->control_slots / WL_SLOT_BYTES);
  return WL_OK;
}

static void hear_answer(struct wl_gpu* gpu, const struct wl_piece* piece) {
  if (!gpu->question) return; /* Its asker has timed out. */
  if (piece->head->type == WL_RECORD_BAD_CODE) {
    gpu->question->refused = true;
    wl_gather_text(gpu->message, piece);
  } else {
    gpu->question->hear(gpu->question, piece);
  }
}

static void hear_own_signal(struct wl_gpu* gpu, const struct wl_record* record) {
  const struct wl_packet_ring* ring = gpu->awaited;
  if (!ring || record->stream != ring->stream || record->signal.value != (OWN_SIGNAL | ring->produced)) return;
  gpu->awaited = NULL;
  gpu->time_ns = record->signal.time_ns;
}

static void hear(struct wl_gpu* gpu, const struct wl_piece* piece) {
  const struct wl_platform* platform = &gpu->platform;
  const struct wl_record* head = piece->head;
  if (head->type == WL_RECORD_PRINT) {
    if (platform->print && piece->bytes != 0) platform->print(platform->context, piece->data, piece->bytes);
  } else if (head->type == WL_RECORD_WARNING) {
    if (platform->warn && piece->bytes != 0) platform->warn(platform->context, piece->data, piece->bytes);
    if (platform->warn && piece->is_last) platform->warn(platform->context, "\n", 1);
  } else if (head->type == WL_RECORD_FAULT) {
    wl_gather_text(gpu->message, piece);
    if (piece->is_last) gpu->fault = head->fault;
  } else if (head->type == WL_RECORD_KERNEL) {
    if (platform->kernel_finished) platform->kernel_finished(platform->context, head->stream, &head->kernel);
  } else if (head->type == WL_RECORD_SIGNAL && (head->signal.value & OWN_SIGNAL) != 0) {
    hear_own_signal(gpu, head);
  } else if (head->stream == gpu->control.stream) {
    hear_answer(gpu, piece);
  } else if (platform->other_record && piece->is_last) {
    platform->other_record(platform->context, head);
  }
}

enum wl_status wl_gpu_service(struct wl_gpu* gpu) {
  if (wl_records_poll(&gpu->records)) {
    /* The mask gives a record that comes meanwhile a new edge, for a controller that sees only those. */
    const uint32_t enabled = wl_read(&gpu->platform, WL_REG_IRQ_ENABLE);
    wl_write(&gpu->platform, WL_REG_IRQ_ENABLE, 0);
    struct wl_piece piece;
    while (wl_records_next(&gpu->records, &piece)) hear(gpu, &piece);
    wl_records_release(&gpu->records);
    wl_write(&gpu->platform, WL_REG_IRQ_ENABLE, enabled);
  } else if (gpu->fault == WL_FAULT_NONE && wl_records_are_lost(&gpu->records)) {
    const uint32_t fault = wl_read(&gpu->platform, WL_REG_FAULT);
    if (fault == WL_FAULT_NONE) return wl_refuse(gpu, WL_NO_DEVICE, "the GPU was reset without the driver", NULL);
    wl_refuse(gpu, WL_FAULTED, "the GPU cannot write to its wl_gpu over the bus", NULL);
    gpu->fault = fault;
  }
  return gpu->fault == WL_FAULT_NONE ? WL_OK : WL_FAULTED;
}

enum wl_status wl_drain(struct wl_gpu* gpu, struct wl_packet_ring* ring) {
  const struct wl_platform* platform = &gpu->platform;
  if (gpu->fault != WL_FAULT_NONE) return WL_FAULTED;
  /* A full ring ends in the signal of a wait that timed out. */
  if (wl_packets_room(ring) == 0) wl_packets_poll(ring);
  if (wl_packets_room(ring) != 0) {
    const struct wl_packet signal = wl_signal_packet(OWN_SIGNAL | (ring->produced + 1));
    wl_packets_put(ring, &signal);
    wl_packets_send(ring);
  }
  for (gpu->awaited = ring; gpu->awaited;) {
    if (platform->wait && !platform->wait(platform->context)) {
      gpu->awaited = NULL;
      return wl_refuse(gpu, WL_TIMED_OUT, "the wait for the GPU timed out", NULL);
    }
    WL_TRY(wl_gpu_service(gpu));
  }
  wl_packets_poll(ring);
  return WL_OK;
}

enum wl_status wl_settle(struct wl_gpu* gpu) {
  if (gpu->fault != WL_FAULT_NONE) return WL_FAULTED;
  return gpu->control.consumed == gpu->control.produced ? WL_OK : wl_drain(gpu, &gpu->control);
}

enum wl_status wl_ask(struct wl_gpu* gpu, const struct wl_packet* packet, struct wl_question* question) {
  WL_TRY(wl_settle(gpu));
  wl_packets_put(&gpu->control, packet);
  gpu->question = question;
  const enum wl_status status = wl_drain(gpu, &gpu->control);
  gpu->question = NULL;
  return status == WL_OK && question && question->refused ? WL_BAD_PTX : status;
}
