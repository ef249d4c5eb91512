"""Which settings mlcourse honours, which don't concern it, and which it must not pass over.

A setting in none of the lists is named, so a misspelt or a new one never goes unnoticed.
"""

from fnmatch import fnmatchcase
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

HONOURED = """
    Limits.* Late.* Bonus.* ModelAnswers.* Kit.* Mlcourse.disregard Mlcourse.title Mlcourse.order
    CourseDirectory.root CourseDirectory.db_url CourseDirectory.course_id
    CourseDirectory.directory_structure CourseDirectory.source_directory
    CourseDirectory.release_directory CourseDirectory.submitted_directory
    CourseDirectory.autograded_directory CourseDirectory.feedback_directory
    CourseDirectory.ignore CourseDirectory.include CourseDirectory.max_file_size
    CourseDirectory.student_id_exclude Autograde.exclude_overwriting
    IncludeHeaderFooter.header IncludeHeaderFooter.footer LockCells.lock_*_cells InstantiateTests.*
    Clear*.enforce_metadata Clear*.enabled ClearOutput*.remove_metadata_fields
    ClearSolutions.code_stub ClearSolutions.text_stub ClearSolutions.*_solution_delimeter
    ClearHiddenTests.*_test_delimeter ClearMarkScheme.*_mark_scheme_delimeter
    ClearMarkScheme.check_attachment_leakage IncludeHeaderFooter.enabled LockCells.enabled
    Execute.timeout ExecutePreprocessor.timeout Exchange.timezone
    AssignLatePenalties.plugin_class LateSubmissionPlugin.penalty_method
"""

# These steer logs, looks, or those of nbgrader's commands that mlcourse does not stand in for.
HARMLESS = """
    *.log_* *.logfile *.logging_config *.show_config* *.answer_yes *.generate_config
    *.display_data_priority *.default_language *.force *.permissions
    Exchange*.* Authenticator.* *AuthPlugin.* NbGraderAPI.* FormgradeExtension.*
    Validat*.* *Feedback*.* GetGrades.* *Exporter.* GenerateSolution*.* GenerateSourceWithTests.*
    Export*.* CsvExportPlugin.* ZipCollectApp.* ExtractorPlugin.* FileNameCollectorPlugin.*
    Db*App.* QuickStartApp.* UpdateApp.* GenerateConfigApp.* GenerateAssignmentApp.source_with_tests
    CourseDirectory.assignment_id CourseDirectory.groupshared CourseDirectory.max_dir_size
    CourseDirectory.db_assignments CourseDirectory.db_students
    CourseDirectory.solution_directory CourseDirectory.source_with_tests_directory
    GenerateAssignment.create_assignment GenerateAssignment.no_database
    LimitOutput.* IgnorePattern.* OverwriteCells.* OverwriteKernelspec.* DeduplicateIds.*
    Execute*.*_on_timeout Execute*.*iopub_timeout Execute*.startup_timeout Execute*.execute_retries
    Execute*.shell_timeout_interval Execute*.shutdown_kernel Execute*.ipython_hist_file
    Execute*.allow_error* Execute*.force_raise_errors Execute*.record_timing
    Execute*.store_widget_state
"""

# Any other value than these would make nbgrader give other grades, or release other files.
DECISIVE: dict[str, list[Any]] = {
    "*.config_file": [""],
    "*.config_file_name": ["", "nbgrader_config"],
    "*.enabled": [True],
    "*_convert_hook": [None],
    "*.exporter_class": ["nbconvert.exporters.notebook.NotebookExporter"],
    "ClearHiddenTests.*": [],  # with a misspelt delimiter, the hidden text would be released
    "ClearMarkScheme.*": [],
    "CourseDirectory.notebook_id": ["*"],
    "Execute*.extra_arguments": [[], ["--HistoryManager.hist_file=:memory:"]],
    "Execute*.on_*": [None],
    "Execute*.skip_cells_with_tag": ["skip-execution"],
    "Execute*.timeout_func": [None],
    "BaseConverter.*": [],
    "*.CourseDirectory.*": [],
    "Autograde.*.*": [],
    "GenerateAssignment*.*.*": [],
    "NbGrader*.*.*": [],
}

# These are named, unless they say what mlcourse does anyway.
AS_WE_DO: dict[str, list[Any]] = {
    "Autograde.create_student": [True],
    "CourseDirectory.student_id": ["*"],
    "Execute*.kernel_manager_class": ["jupyter_client.manager.AsyncKernelManager"],
    "Execute*.kernel_name": ["", "python", "python3"],
}

# For each list of preprocessors: those that it must hold, and those that it may hold besides.
PIPELINES = {
    "GenerateAssignment.preprocessors": (
        "IncludeHeaderFooter LockCells ClearSolutions ClearOutput ClearHiddenTests",
        "InstantiateTests CheckCellMetadata ComputeChecksums SaveCells ClearMarkScheme",
    ),
    "Autograde.sanitize_preprocessors": (
        "OverwriteCells",
        "ClearOutput DeduplicateIds OverwriteKernelspec CheckCellMetadata",
    ),
    "Autograde.autograde_preprocessors": (
        "Execute SaveAutoGrades AssignLatePenalties",
        "IgnorePattern ClearMetadataPreprocessor LimitOutput CheckCellMetadata",
    ),
}


def unhonoured(config: Config) -> tuple[list[str], list[str]]:
    """The settings that must stop `grade` and `release`, and those that need only be named."""
    disregarded = as_list(config.Mlcourse.get("disregard", []))
    late_plugin = _by_name(config.AssignLatePenalties.get("plugin_class", ""))
    late_plugin = str(late_plugin).split(".")[-1]  # it reads its own section
    decisive, unused = [], []
    for name, value in flatten(config).items():
        if name in disregarded or f"c.{name}" in disregarded or name.startswith(f"{late_plugin}."):
            continue
        if is_honoured(name) or _matches(name, HARMLESS):
            continue
        if name in PIPELINES:
            if not _is_stock_pipeline(name, value):
                decisive.append(name)
        elif (accepted := _lookup(name, DECISIVE)) is not None:
            if _by_name(value) not in accepted:
                decisive.append(name)
        elif _by_name(value) not in (_lookup(name, AS_WE_DO) or []):
            unused.append(name)
    return decisive, unused


def is_honoured(name: str) -> bool:
    return _matches(name, HONOURED)


def is_known(name: str) -> bool:
    """Could the setting matter to mlcourse?"""
    return is_honoured(name) or name in PIPELINES or name.endswith("_convert_hook")


def flatten(config: Config) -> dict[str, Any]:
    """By names such as `Execute.timeout`. A setting that was only looked at is left out."""
    settings: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, Config):
            settings |= {f"{key}.{name}": inner for name, inner in flatten(value).items()}
        elif not isinstance(value, LazyConfigValue) or value.to_dict():
            settings[key] = value
    return settings


def as_list(value: Any) -> list[Any]:
    if isinstance(value, LazyConfigValue):
        return list(value.get_value([]))
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def _lookup(name: str, table: dict[str, list[Any]]) -> list[Any] | None:
    return next((values for pattern, values in table.items() if fnmatchcase(name, pattern)), None)


def _is_stock_pipeline(name: str, value: Any) -> bool:
    needed, optional = (set(steps.split()) for steps in PIPELINES[name])
    paths = [str(_by_name(step)) for step in as_list(value)]
    if not all(path.startswith(("nbgrader.", "nbconvert.")) for path in paths):
        return False
    return needed <= {path.split(".")[-1] for path in paths} <= needed | optional


def _by_name(value: Any) -> Any:
    """A class may be given as itself or by its name."""
    return f"{value.__module__}.{value.__name__}" if isinstance(value, type) else value
