/* What the files of the driver share. */
#ifndef WARPLINE_FIRMWARE_INTERNAL_H
#define WARPLINE_FIRMWARE_INTERNAL_H

#include "warpline/firmware/driver.h"

#define WL_TRY(call)                     \
  do {                                   \
    const enum wl_status tried = (call); \
    if (tried != WL_OK) return tried;    \
  } while (0)

/* Takes the records that answer a packet of the control stream. */
struct wl_question {
  void (*hear)(struct wl_question* question, const struct wl_piece* piece);
  bool refused; /* By a WL_RECORD_BAD_CODE. */
};

/* Gives `status` back, with `reason` and then `subject`, unless that is null, as the GPU's message. */
enum wl_status wl_refuse(struct wl_gpu* gpu, enum wl_status status, const char* reason, const char* subject);
/* Adds to the message of a wl_refuse that gave `status`, and gives that back. */
enum wl_status wl_advise(struct wl_gpu* gpu, enum wl_status status, const char* advice);
/* Adds a piece to a text of WL_TEXT_BYTES. */
void wl_gather_text(char* text, const struct wl_piece* piece);
/* Waits for all of a ring's packets. */
enum wl_status wl_drain(struct wl_gpu* gpu, struct wl_packet_ring* ring);
/* Waits for the control stream to finish what a call that timed out has left in it. */
enum wl_status wl_settle(struct wl_gpu* gpu);
/* Runs a packet on the control stream. `question` may be null. */
enum wl_status wl_ask(struct wl_gpu* gpu, const struct wl_packet* packet, struct wl_question* question);

#endif
