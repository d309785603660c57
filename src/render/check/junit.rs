//! A spec's results as JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Failure, Results, label};
use crate::input::Unreadable;
use crate::query::Status;
use crate::render::diagnostic;
use crate::render::page::{plain, unstyled};

impl Results<'_> {
    /// A suite for each execution, and a case for each check.
    pub fn junit(&self) -> Result<String, quick_junit::SerializeError> {
        let unsuccessful = |kind, message: String, description: String| {
            let mut status = TestCaseStatus::non_success(kind);
            status.set_message(plain(message)).set_description(unstyled(&description));
            status
        };
        let error =
            |problem| unsuccessful(NonSuccessKind::Error, format!("{problem}"), diagnostic::text(problem));
        let mut report = Report::new(plain(self.spec.path.display()));
        for execution in self.executions() {
            let (index, trace) = match execution {
                Ok(readable) => readable,
                Err(Unreadable { label, problem }) => {
                    let mut suite = TestSuite::new(plain(label));
                    suite.add_test_case(TestCase::new("the log is readable", error(problem)));
                    report.add_test_suite(suite);
                    continue;
                }
            };
            let mut suite = TestSuite::new(plain(&trace.label));
            for checked in self.checks {
                let describe = |question, finding| {
                    Failure { checked, question, trace, finding }.page().as_str().to_owned()
                };
                let status = match (&checked.check.question, &checked.verdicts, checked.status_on(index)) {
                    (Err(problem), ..) | (_, Err(problem), _) => error(problem),
                    (.., Status::Holds) => TestCaseStatus::success(),
                    (Ok(question), Ok(verdicts), status) => {
                        let kind = if status == Status::Fails {
                            NonSuccessKind::Failure
                        } else {
                            NonSuccessKind::Error
                        };
                        let pages: Vec<_> = verdicts[index]
                            .findings
                            .iter()
                            .map(|finding| describe(question, finding))
                            .collect();
                        unsuccessful(
                            kind,
                            format!("{} {}: {}", label(status), checked.check.kind, question.wording()),
                            pages.join("\n"),
                        )
                    }
                };
                let mut case = TestCase::new(plain(&checked.check.name), status);
                case.set_classname(plain(&trace.label));
                checked.verdicts.iter().for_each(|verdicts| _ = case.set_time(verdicts[index].elapsed));
                suite.add_test_case(case);
            }
            report.add_test_suite(suite);
        }
        report.to_string()
    }
}
