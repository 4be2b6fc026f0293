r"""The commands of LaTeX and its packages that bear on what a formula says, defined in standard LaTeX.

`\@choose{test}{yes}{no}` is the expander's own. So are the marks of `typesetting`.
"""


def _each(template: str, names: str) -> str:
    """One definition for each name. `name=other` fills the template's OTHER too."""
    pairs = (name.partition("=") for name in names.split())
    return "".join(template.replace("NAME", name).replace("OTHER", other or name) for name, _, other in pairs)


# These are always there, since a chapter is often read without the file that loads their package.
ALWAYS = (
    _each(r"\def\NAME{}", "xspace protect empty @empty long expandafter makeatletter makeatother")
    + _each(r"\def\NAME#1{#1}", "AtBeginDocument AtEndPreamble AtEndOfPackage AtEndOfClass")
    + _each(r"\def\NAME#1{}", "lstset includeonly")
    + _each(r"\def\NAME#1#2{}", "lstdefinestyle")
    + _each(r"\def\NAME#1{\@choose\ifunknown}", "IfFileExists @ifpackageloaded @ifclassloaded iflanguage")
    + _each(r"\def\NAME#1{\@choose\ifunknown}", "ifdefempty ifdefvoid ifcsempty ifcsvoid ifboolexpr ifnumodd")
    + _each(r"\def\NAME#1#2{\@choose\ifunknown}", "ifdefstring ifcsstring ifdefequal IfStrEq IfEq @ifclasswith")
    + _each(r"\def\ifnumNAME#1{\ifnumcomp{#1}OTHER}", "equal== less=< greater=>")
    + _each(r"\def\NAME#1{\expandafter\newif\csname if#1\endcsname}", "newbool newboolean")
    + _each(r"\def\NAME#1{\ifcsname if#1\endcsname\else\newbool{#1}\fi}", "providebool provideboolean")
    + _each(r"\def\NAME#1#2{\let\csname if#1\endcsname\csname if#2\endcsname}", "setbool setboolean")
    + _each(r"\def\NAME#1{\@choose{\if@same{#1}{}}}", "ifblank ifstrempty IfBlankTF")
    + _each(r"\def\NAME#1{\@choose{\unless\ifcsname #1\endcsname}}", "@ifundefined ifcsundef")
    + _each(r"\def\NAMET#1#2{\NAMETF{#1}{#2}{}}\def\NAMEF#1{\NAMETF{#1}{}}", "IfNoValue IfValue IfBoolean IfBlank")
    + r"""
    \NewDocumentCommand\lstdefinelanguage{omog}{}
    \def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}}
    \def\ifbool#1{\@choose{\csname if#1\endcsname}} \def\notbool#1{\@choose{\unless\csname if#1\endcsname}}
    \def\newtoggle#1{\newbool{@toggle#1}} \def\providetoggle#1{\providebool{@toggle#1}}
    \def\toggletrue#1{\booltrue{@toggle#1}} \def\togglefalse#1{\boolfalse{@toggle#1}}
    \def\settoggle#1{\setbool{@toggle#1}} \def\iftoggle#1{\ifbool{@toggle#1}} \def\nottoggle#1{\notbool{@toggle#1}}
    \def\ifdef#1{\@choose{\ifdefined#1}} \def\ifundef#1{\@choose{\unless\ifdefined#1}}
    \def\ifcsdef#1{\@choose{\ifcsname #1\endcsname}} \def\ifstrequal#1#2{\@choose{\if@same{#1}{#2}}}
    \def\ifnumcomp#1#2#3{\@choose{\ifnum#1#2#3}}
    \def\ifthenelse#1{\@choose{\if@then#1}}
    \def\IfNoValueTF#1{\@choose{\if@same{#1}{-NoValue-}}} \def\IfValueTF#1{\@choose{\unless\if@same{#1}{-NoValue-}}}
    \def\IfBooleanTF#1{\@choose{\if@same{#1}{\BooleanTrue}}}
    \NewDocumentCommand\@ifstar{mms}{\IfBooleanTF{#3}{#1}{#2}}
    """
)

_EXAM = r"""
    \NewDocumentCommand\fillin{O{}o}{\ifmmode\@solution #1\@endsolution\else\@solution #1 \@endsolution\_\_\_\_\_\fi}
    \NewDocumentCommand\answerline{O{}}{\par\fillin[#1]}
    """

_BEAMER = (
    _each(r"\NewDocumentCommand\NAME{d<>m}{#2}", "alert uncover visible invisible structure action")
    + r"""
    \NewDocumentCommand\pause{o}{} \NewDocumentCommand\onslide{st+d<>G{}}{#4}
    \NewDocumentCommand\only{d<>m}{\IfValueTF{#1}{\@only{#2}<#1>}{\@only{#2}}}
    \NewDocumentCommand\@only{mD<>{-}}{\@choose\ifmmode{\@slides<#2>#1\@endslides}{#1 }}
    \NewDocumentCommand\alt{D<>{-}mm}{\only<#1>{#2}\only<!#1>{#3}}
    \NewDocumentCommand\temporal{D<>{-}mmm}{\@choose\ifmmode{\alt<#1>{#3}{#4}}{#2 #3 #4}}
    \NewDocumentCommand\mode{sd<>G{}}{#3}
    \NewDocumentCommand\frametitle{d<>om}{\paragraph{#3}}
    \NewDocumentEnvironment{frame}{d<>oog}{\par\IfValueT{#4}{\paragraph{#4}}}{\par}
    """
)

_TRIGONOMETRY = _each(
    r"\let\@NAME\NAME\NewDocumentCommand\NAME{ot(}"
    r"{\@NAME\IfValueT{#1}{\IfBooleanTF{#2}{^{#1}}{[#1]}}\IfBooleanT{#2}{(}}",
    "sin cos tan csc sec cot arcsin arccos arctan sinh cosh tanh coth log ln",
)

_PHYSICS = (
    _each(r"\DeclareMathOperator\NAME{OTHER}", "tr Tr trace=tr Trace=Tr rank erf sech csch")
    + _each(r"\def\NAME{\OTHER}", "asin=arcsin acos=arccos atan=arctan vdot=cdot dotproduct=cdot cross=times cp=times")
    + _each(r"\def\NAME{\OTHER}", "absolutevalue=abs quantity=qty derivative=dv partialderivative=pdv pderivative=pdv")
    + _each(
        r"\def\NAME{\OTHER}", "differential=dd evaluated=eval ev=expval expectationvalue=expval qqtext=qq qcomma=qc"
    )
    + _each(r"\def\NAME{\OTHER}", "matrixquantity=mqty smqty=mqty mdet=vmqty grad=nabla gradient=nabla var=delta")
    + _each(r"\def\NAME{\OTHER}", "sine=sin cosine=cos tangent=tan exponential=exp logarithm=log Probability=Pr")
    + _each(r"\NewDocumentCommand\NAME{sm}{\OTHER{#2}}", "vb=mathbf vectorbold=mathbf va=vec vectorarrow=vec")
    + _each(r"\def\NAMEmqty#1{\begin{NAMEmatrix}#1\end{NAMEmatrix}}", "p b v")
    + _each(
        r"\NewDocumentCommand\qNAME{s}{\quad\text{NAME}\quad}",
        "if then else otherwise unless given using assume since let for all even odd integer and or as in",
    )
    + r"""
    \DeclarePairedDelimiter\abs|| \DeclarePairedDelimiter\vqty|| \DeclarePairedDelimiter\norm\|\|
    \DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
    \DeclarePairedDelimiter\expval\langle\rangle \def\order{O\pqty}
    \NewDocumentCommand\qty{t\bigg t\Bigg t\big t\Big g}{\IfValueT{#5}{\Bqty{#5}}}
    \NewDocumentCommand\eval{sgd[|d(|}{\left.\IfValueTF{#2}{#2}{\IfValueTF{#3}{#3}{#4}}\right|}
    \NewDocumentCommand\mqty{sgod()d||}{\IfValueT{#2}{\begin{matrix}#2\end{matrix}}\IfValueT{#3}{\bmqty{#3}}
        \IfValueT{#4}{\pmqty{#4}}\IfValueT{#5}{\vmqty{#5}}}
    \NewDocumentCommand\qq{sm}{\quad\text{#2}\quad} \def\qc{,\quad} \def\flatfrac#1#2{#1/#2}
    \let\divisionsymbol\div \def\div{\nabla\cdot} \def\curl{\nabla\times} \def\laplacian{\nabla^2}
    \def\@power#1{\IfValueT{#1}{^{#1}}}
    \NewDocumentCommand\dd{oG{}}{\,\mathrm{d}\@power{#1}#2}
    \def\@derivative#1#2#3#4{
        \IfValueTF{#4}{\frac{#1\@power{#2} #3}{#1 #4\@power{#2}}}{\frac{#1\@power{#2}}{#1 #3\@power{#2}}}}
    \NewDocumentCommand\dv{somg}{\@derivative{d}{#2}{#3}{#4}}
    \NewDocumentCommand\pdv{somgg}
        {\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4 \partial #5}}{\@derivative\partial{#2}{#3}{#4}}}
    """
)

PACKAGES = {"exam": _EXAM, "beamer": _BEAMER, "beamerarticle": _BEAMER, "physics": _PHYSICS + _TRIGONOMETRY}
