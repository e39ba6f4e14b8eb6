// NVTX and the profiler's calls. NVTX's header loads this library because NVTX_INJECTION64_PATH names it.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <boost/locale/encoding_utf.hpp>
#include <map>

#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/driver/annotator.h"

using namespace warpline::cuda;
using warpline::driver::Annotator;

namespace {

// The handle of a domain or a registered string is its place in this list, from 1.
std::vector<std::string> texts;
std::map<std::string, std::uint64_t> handles;

/// A forked child's annotations go nowhere, like its kernels.
template <typename Body>
auto annotate(const Body& body) {
  using Result = std::invoke_result_t<Body, Annotator&>;
  if (session().is_inherited()) return Result();
  const auto turn = session().device().take_turn();
  return body(session().annotator());
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }
std::string text_of(const wchar_t* text) { return text != nullptr ? boost::locale::conv::utf_to_utf<char>(text) : ""; }

std::string registered(const void* handle) {
  const std::uint64_t index = address_of(handle) - 1;
  return index < texts.size() ? texts[index] : "";
}

std::string text_of(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return "";
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) return text_of(event->message.ascii);
  if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) return text_of(event->message.unicode);
  return event->messageType == NVTX_MESSAGE_TYPE_REGISTERED ? registered(event->message.registered) : "";
}

template <typename Letter>
void* register_text(const Letter* text) {
  return annotate([&](Annotator&) {
    const auto [entry, is_new] = handles.try_emplace(text_of(text), texts.size() + 1);
    if (is_new) texts.push_back(entry->first);
    return pointer_to(entry->second);
  });
}

template <typename Name>
void mark(nvtxDomainHandle_t domain, const Name* name) {
  annotate([&](Annotator& annotator) { annotator.mark(registered(domain), text_of(name)); });
}

template <typename Name>
int push(nvtxDomainHandle_t domain, const Name* name) {
  return annotate([&](Annotator& annotator) { return annotator.push(registered(domain), text_of(name)); });
}

int pop(nvtxDomainHandle_t domain) {
  return annotate([&](Annotator& annotator) { return annotator.pop(registered(domain)); });
}

template <typename Name>
nvtxRangeId_t start(nvtxDomainHandle_t domain, const Name* name) {
  return annotate([&](Annotator& annotator) { return annotator.start(registered(domain), text_of(name)); });
}

void end(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
  annotate([&](Annotator& annotator) { annotator.end(range); });
}

template <typename Letter>
void* register_string(nvtxDomainHandle_t /*domain*/, const Letter* text) {
  return register_text(text);
}

template <auto kCall, typename... Arguments>
auto in_default_domain(Arguments... arguments) {
  return kCall(nullptr, arguments...);
}

struct Handler {
  template <typename Function>
  Handler(unsigned call, Function* handler) : id(call), function(reinterpret_cast<NvtxFunctionPointer>(handler)) {}

  unsigned id;
  NvtxFunctionPointer function;
};

/// NVTX turns the calls that get no handler into nothing.
void install(const NvtxExportTableCallbacks& nvtx, NvtxCallbackModule module, std::initializer_list<Handler> handlers) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (nvtx.GetModuleFunctionTable(module, &table, &size) == 0) return;
  for (const Handler& handler : handlers) {
    if (handler.id < size) *table[handler.id] = handler.function;
  }
}

}  // namespace

extern "C" {

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  using Event = nvtxEventAttributes_t;
  const auto* nvtx = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (nvtx == nullptr) return 0;
  install(*nvtx, NVTX_CB_MODULE_CORE,
          {{NVTX_CBID_CORE_MarkEx, &in_default_domain<mark<Event>, const Event*>},
           {NVTX_CBID_CORE_MarkA, &in_default_domain<mark<char>, const char*>},
           {NVTX_CBID_CORE_MarkW, &in_default_domain<mark<wchar_t>, const wchar_t*>},
           {NVTX_CBID_CORE_RangeStartEx, &in_default_domain<start<Event>, const Event*>},
           {NVTX_CBID_CORE_RangeStartA, &in_default_domain<start<char>, const char*>},
           {NVTX_CBID_CORE_RangeStartW, &in_default_domain<start<wchar_t>, const wchar_t*>},
           {NVTX_CBID_CORE_RangeEnd, &in_default_domain<end, nvtxRangeId_t>},
           {NVTX_CBID_CORE_RangePushEx, &in_default_domain<push<Event>, const Event*>},
           {NVTX_CBID_CORE_RangePushA, &in_default_domain<push<char>, const char*>},
           {NVTX_CBID_CORE_RangePushW, &in_default_domain<push<wchar_t>, const wchar_t*>},
           {NVTX_CBID_CORE_RangePop, &in_default_domain<pop>}});
  install(*nvtx, NVTX_CB_MODULE_CORE2,
          {{NVTX_CBID_CORE2_DomainMarkEx, &mark<Event>},
           {NVTX_CBID_CORE2_DomainRangeStartEx, &start<Event>},
           {NVTX_CBID_CORE2_DomainRangeEnd, &end},
           {NVTX_CBID_CORE2_DomainRangePushEx, &push<Event>},
           {NVTX_CBID_CORE2_DomainRangePop, &pop},
           {NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<char>},
           {NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<wchar_t>},
           {NVTX_CBID_CORE2_DomainCreateA, &register_text<char>},
           {NVTX_CBID_CORE2_DomainCreateW, &register_text<wchar_t>}});
  return 1;
}

cudaError_t cudaProfilerStart() {
  return inquire([](Device&) { session().annotator().start_profiler(); });
}

cudaError_t cudaProfilerStop() {
  return inquire([](Device&) { session().annotator().stop_profiler(); });
}

CUresult cuProfilerStart() { return through(cudaProfilerStart); }
CUresult cuProfilerStop() { return through(cudaProfilerStop); }

}  // extern "C"
