@info = external constant ptr

declare i32 @personality(...)

declare i32 @throws()

define i32 @itanium() personality ptr @personality {
  %1 = invoke i32 @throws() to label %fine unwind label %pad

fine:
  ret i32 %1

pad:
  %2 = landingpad { ptr, i32 } cleanup catch ptr @info filter [1 x ptr] [ptr @info]
  resume { ptr, i32 } %2
}

define void @windows() personality ptr @personality {
  %1 = invoke i32 @throws() to label %done unwind label %clean

clean:
  %cleanup = cleanuppad within none []
  %2 = call i32 @throws() [ "funclet"(token %cleanup) ]
  cleanupret from %cleanup unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller

handler:
  %catch = catchpad within %switch [ptr @info, i32 0]
  catchret from %catch to label %done

done:
  ret void
}
