from .data.dataset import Dataset as Dataset
from .data.load import load as load
from .data.model import Model as Model
from .exact.closed_form import LeastSquares as LeastSquares, least_squares as least_squares
from .jobs.commands.animate import animate as animate
from .jobs.commands.diagnose import diagnose as diagnose
from .jobs.commands.fit import fit as fit
from .jobs.commands.playground import playground as playground
from .jobs.commands.predict import predict as predict
from .jobs.commands.run import run as run
from .jobs.commands.sweep import sweep as sweep
from .jobs.output.model_file import load_model as load_model
from .jobs.result import Result as Result
from .lab.advice.remedies import Remedy as Remedy
from .lab.api import Update as Update, curvature as curvature, descend as descend, iterate as iterate
from .lab.check.claims import check as check
from .lab.curvature import Curvature as Curvature
from .lab.explain.explanation import explain as explain
from .lab.runs import Run as Run, Runs as Runs
from .logistic import Logistic as Logistic
from .losses import (
    MAE as MAE,
    MSE as MSE,
    SSE as SSE,
    HalfMSE as HalfMSE,
    Huber as Huber,
    LogCosh as LogCosh,
    Loss as Loss,
    Quantile as Quantile,
)
from .optimizers import (
    GD as GD,
    Adadelta as Adadelta,
    Adagrad as Adagrad,
    Adam as Adam,
    Adamax as Adamax,
    AdamW as AdamW,
    AMSGrad as AMSGrad,
    Lion as Lion,
    Momentum as Momentum,
    NAdam as NAdam,
    Nesterov as Nesterov,
    Optimizer as Optimizer,
    RAdam as RAdam,
    RMSprop as RMSprop,
)
from .schedules import (
    Constant as Constant,
    Cosine as Cosine,
    Cyclic as Cyclic,
    Exponential as Exponential,
    InverseTime as InverseTime,
    Linear as Linear,
    OneCycle as OneCycle,
    Plateau as Plateau,
    Restarts as Restarts,
    Schedule as Schedule,
    Silver as Silver,
    Step as Step,
)
from .searches import Backtracking as Backtracking, Exact as Exact
from .second_order import Conjugate as Conjugate, Newton as Newton
from .support.errors import InputError as InputError

__version__: str
