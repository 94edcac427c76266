// A pass plugin for misfold's tests: the function pass `folds`, with eight peephole folds.
//
// They are right as they stand. `-folds-mistake=NAME` switches on a slip of the kind that reviews
// of such folds catch, and that the tests in folds.ll do not.

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::PatternMatch;

static cl::opt<std::string> Mistake("folds-mistake", cl::desc("The mistake to make"));

// X * 2^N -> X << N
static Value *foldMulByPowerOfTwo(Instruction &I, IRBuilder<> &Builder) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_Mul(m_Value(X), m_Power2(C))))
    return nullptr;
  bool NSW = I.hasNoSignedWrap();
  if (C->isMinSignedValue() && Mistake != "nsw-on-sign-bit")
    NSW = false;
  return Builder.CreateShl(X, C->logBase2(), "", I.hasNoUnsignedWrap(), NSW);
}

// X /s 2^N -> X >>s N
static Value *foldSignedDivision(Instruction &I, IRBuilder<> &Builder) {
  Value *X;
  const APInt *C;
  if (!match(&I, m_SDiv(m_Value(X), m_Power2(C))) || C->isNegative())
    return nullptr;
  if (!I.isExact() && Mistake != "inexact-division")
    return nullptr;
  return Builder.CreateAShr(X, C->logBase2());
}

// (X << A) >>u B -> (X << (A - B)) & Mask
static Value *foldShiftPair(Instruction &I, IRBuilder<> &Builder) {
  Value *X;
  const APInt *A, *B;
  if (!match(&I, m_Shr(m_Shl(m_Value(X), m_APInt(A)), m_APInt(B))))
    return nullptr;
  if (I.getOpcode() == Instruction::AShr && Mistake != "any-right-shift")
    return nullptr;
  unsigned Width = A->getBitWidth();
  if (A->uge(Width) || B->ugt(*A))
    return nullptr;
  return Builder.CreateAnd(Builder.CreateShl(X, *A - *B), APInt::getAllOnes(Width).lshr(*B));
}

// (X + A) + B -> X + (A + B)
static Value *foldAddChain(Instruction &I, IRBuilder<> &Builder) {
  Value *X;
  const APInt *A, *B;
  if (!match(&I, m_Add(m_Add(m_Value(X), m_APInt(A)), m_APInt(B))))
    return nullptr;
  bool NUW = I.hasNoUnsignedWrap();
  if (!match(I.getOperand(0), m_NUWAdd(m_Value(), m_Value())) && Mistake != "outer-flag-only")
    NUW = false;
  return Builder.CreateAdd(X, ConstantInt::get(I.getType(), *A + *B), "", NUW);
}

// X +nsw A <s B -> X <s B - A
static Value *foldCompareOfSum(Instruction &I, IRBuilder<> &Builder) {
  Value *X;
  const APInt *A, *B;
  if (!match(&I, m_SpecificICmp(ICmpInst::ICMP_SLT, m_NSWAdd(m_Value(X), m_APInt(A)), m_APInt(B))))
    return nullptr;
  bool Overflows;
  APInt Bound = B->ssub_ov(*A, Overflows);
  if (Overflows && Mistake != "bound-overflows")
    return nullptr;
  return Builder.CreateICmpSLT(X, ConstantInt::get(X->getType(), Bound));
}

// C ? X : false -> C & X
static Value *foldSelectToAnd(Instruction &I, IRBuilder<> &Builder) {
  Value *C, *X;
  if (!match(&I, m_Select(m_Value(C), m_Value(X), m_Zero())) || C->getType() != X->getType())
    return nullptr;
  if (!isGuaranteedNotToBePoison(X) && Mistake != "poison-arm")
    return nullptr;
  return Builder.CreateAnd(C, X);
}

// X - X -> 0.0
static Value *foldFloatDifference(Instruction &I, IRBuilder<> &) {
  Value *X;
  if (!match(&I, m_FSub(m_Value(X), m_Deferred(X))))
    return nullptr;
  if (!I.hasNoNaNs() && Mistake != "nan-operand")
    return nullptr;
  return ConstantFP::getZero(I.getType());
}

// store X, P; ...; load P -> X
static Value *forwardStore(Instruction &I, IRBuilder<> &) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return nullptr;
  for (Instruction *Before = I.getPrevNode(); Before; Before = Before->getPrevNode()) {
    if (auto *Store = dyn_cast<StoreInst>(Before)) {
      Value *Stored = Store->getValueOperand();
      bool IsSame = Store->getPointerOperand() == Load->getPointerOperand();
      return IsSame && Store->isSimple() && Stored->getType() == I.getType() ? Stored : nullptr;
    }
    if (Before->mayWriteToMemory() && !(isa<CallInst>(Before) && Mistake == "call-between"))
      return nullptr;
  }
  return nullptr;
}

static Value *fold(Instruction &I) {
  IRBuilder<> Builder(&I);
  for (auto Fold : {foldMulByPowerOfTwo, foldSignedDivision, foldShiftPair, foldAddChain,
                    foldCompareOfSum, foldSelectToAnd, foldFloatDifference, forwardStore})
    if (Value *Result = Fold(I, Builder))
      return Result;
  return nullptr;
}

namespace {
struct Folds : PassInfoMixin<Folds> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      // In a block that is never reached, an instruction may be its own operand.
      Value *Result = fold(I);
      if (Result && Result != &I) {
        I.replaceAllUsesWith(Result);
        I.eraseFromParent();
        Changed = true;
      }
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};
} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "folds", LLVM_VERSION_STRING, [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes,
                   ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name == "folds")
                    Passes.addPass(Folds());
                  return Name == "folds";
                });
          }};
}
