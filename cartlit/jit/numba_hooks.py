"""All that leans on numba's internals. It is imported only under tested versions.

It changes no result: without it the engine takes longer to compile and to run.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.compiler_machinery import register_pass
from numba.core.ir import Del
from numba.core.typed_passes import (
    IRLegalization,
    NopythonRewrites,
    NopythonTypeInference,
)
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import intrinsic, overload


class _KernelCode(JITCodeLibrary):
    """A kernel's code, left raw until an entry links it in.

    By default numba optimises and assembles a function again inside each of its
    callers, which for the engine's deep calls takes several times as long.
    """

    def _optimize_final_module(self) -> None:
        defined = [f for f in self._final_module.functions if not f.is_declaration]
        if b"alwaysinline" not in b" ".join(defined[0].attributes):
            defined[0].add_function_attribute("noinline")
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in defined:
            function.linkage = "available_externally"  # so assemble nothing


class _EntryCode(JITCodeLibrary):
    """An entry's code. Its kernels are private, so unused arguments are not passed."""

    def add_ir_module(self, ir_module: Any) -> None:
        # numba forbids inlining a formula into the wrapper that has its address.
        for function in ir_module.functions:
            for block in function.blocks if function.name.startswith("cfunc.") else ():
                for call in block.instructions:
                    if isinstance(call, ir.CallInstr):
                        call.attributes.discard("noinline")
        super().add_ir_module(ir_module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


@register_pass(mutates_CFG=True, analysis_only=False)
class _TypeInference(NopythonTypeInference):
    """Lets a kernel return a view, which is safe as Python owns what it looks into."""

    _name = "cartlit_type_inference"

    def run_pass(self, state: Any) -> bool:
        own = state.targetctx
        state.targetctx = own.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = own


@register_pass(mutates_CFG=True, analysis_only=False)
class _Legalization(IRLegalization):
    """Clears no variable after its last use, unless references are counted."""

    _name = "cartlit_legalization"

    def run_pass(self, state: Any) -> bool:
        super().run_pass(state)
        for block in () if state.flags.nrt else state.func_ir.blocks.values():
            block.body = [each for each in block.body if not isinstance(each, Del)]
        return True


_OWN_PASSES = {NopythonTypeInference: _TypeInference, IRLegalization: _Legalization}
# These serve inner functions, comprehensions and sums of whole arrays, and no more.
_IDLE_PASSES = InlineClosureLikes, NopythonRewrites


_DEFAULT_FLAGS, _FLAGS_HASH = Flags().values(), hash(Flags())


class _QuickFlags(Flags):
    """The same flags, quicker to compare, which numba does for every call it types."""

    __slots__ = ()

    def values(self) -> dict[str, Any]:
        return _DEFAULT_FLAGS | self._values

    def __hash__(self) -> int:
        return _FLAGS_HASH  # numba's own reads only the names


class _Pipeline(Compiler):
    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        manager.passes = [
            (_OWN_PASSES.get(step, step), purpose)
            for step, purpose in manager.passes
            if step not in _IDLE_PASSES
        ]
        manager.finalize()
        return [manager]

    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.flags.__class__ = _QuickFlags
        code = _KernelCode if state.flags.no_cpython_wrapper else _EntryCode
        state.library = code(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)


def entry_options(by_address: bool) -> dict[str, Any]:
    """Return numba's options for a function that is compiled on its own."""
    # Without `_nrt`, code counts no references to arrays, and so may allocate none.
    return {
        "_nrt": False,
        "no_cfunc_wrapper": not by_address,
        "pipeline_class": _Pipeline,
    }


def add_kernel(
    function: Callable[..., Any], options: dict[str, Any], allocates: bool
) -> None:
    """Let compiled code call `function`, compiled once for each set of argument types.

    numba would compile it again for each set of its callers' options, though it has
    its own.
    """
    options = (
        options | entry_options(False) | {"_nrt": allocates, "no_cpython_wrapper": True}
    )
    stock: Any = make_overload_template(
        function, lambda *_: function, options, False, "never"
    )

    class Template(stock):
        def _get_impl(self, arguments: Any, keywords: Any) -> Any:
            key = self.context, tuple(arguments), tuple(keywords.items()), None
            return self._impl_cache.get(key) or self._build_impl(
                key, arguments, keywords
            )

    infer_global(function, numba.types.Function(infer(Template)))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return where item `arguments[1]` of the array `arguments[0]` lies."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> None:
        pointer, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(_address(context, builder, *call), pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(instruction, [address, int32(0), int32(3), int32(1)])  # read data

    return numba.types.void(array, numba.intp), generate


@intrinsic
def _add_pair(typing: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> None:
        pair = ir.Constant(ir.VectorType(ir.DoubleType(), 2), None)
        for place, number in enumerate(call[1][2:]):
            pair = builder.insert_element(pair, number, ir.IntType(32)(place))
        address = _address(context, builder, *call)
        address = builder.bitcast(address, pair.type.as_pointer())
        builder.store(builder.fadd(builder.load(address, align=8), pair), address, 8)

    if array == numba.float64[::1]:  # any other layout is refused
        return numba.types.void(array, numba.intp, *[numba.float64] * 2), generate


_INSTRUCTIONS: dict[str, Any] = {
    "prefetch": lambda array, index: _prefetch(array, index),  # type: ignore[call-arg]
    "add_pair": lambda array, index, a, b: _add_pair(array, index, a, b),  # type: ignore[call-arg]
}


def compile_as_instruction(function: Callable[..., Any]) -> None:
    """Compile a call of `function` to the instruction of its name."""
    options: Any = {"_nrt": False}
    implement = overload(function, jit_options=options, strict=False)
    implement(lambda *_: _INSTRUCTIONS[function.__name__])
